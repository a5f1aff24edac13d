import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import TextareaAutosize from "react-textarea-autosize";
import { call, messageOf } from "../../api/bridge";
import type { Definition } from "../../api/types";
import { Button } from "../../components/Button";
import { Field } from "../../components/Field";
import { Outcome } from "../../components/Outcome";
import { Spinner } from "../../components/states";
import { useSettled } from "../../components/useSettled";

const live = { placeholderData: keepPreviousData, gcTime: 0 };

/** Shows each step of an http agent: the request, a response, and what is taken from that. */
export function HttpPreview({ definition }: { definition: Definition }) {
  const [prompt, setPrompt] = useState("Hello");
  const [response, setResponse] = useState("");
  const toRender = useSettled({ definition, prompt });
  const toExtract = useSettled({ definition, response });
  const request = useQuery({
    ...live,
    queryKey: ["request", toRender],
    queryFn: () => call("renderRequest", toRender),
  });
  const names = useQuery({
    ...live,
    queryKey: ["names", toExtract],
    queryFn: () => call("extractNames", toExtract),
    enabled: toExtract.response.trim() !== "",
  });
  const fetching = useMutation({
    mutationFn: () => call("fetchResponse", { definition, prompt }),
    onSuccess: setResponse,
  });
  const box = "block *:max-h-60 *:min-h-8 rounded-md border bg-canvas";
  return (
    <section aria-label="Preview" className="space-y-3 rounded-lg border bg-panel p-4">
      <Field label="Sample prompt">
        <TextareaAutosize
          maxRows={8}
          className="field block resize-none py-1.5"
          value={prompt}
          onChange={({ target }) => setPrompt(target.value)}
        />
      </Field>
      <Field label="Request">
        <span className={box}>
          <Outcome label="Request" value={request.data?.value} error={request.error ?? request.data?.error} />
        </span>
      </Field>
      <Field label="Response" error={fetching.error ? messageOf(fetching.error) : undefined}>
        <span className="flex items-start gap-2 border-line-strong">
          <TextareaAutosize
            spellCheck={false}
            maxRows={12}
            placeholder="Paste one, or send the request"
            className="field resize-none border-inherit py-1.5 font-mono text-xs"
            value={response}
            onChange={({ target }) => setResponse(target.value)}
          />
          <Button className="h-8!" disabled={fetching.isPending} onClick={() => fetching.mutate()}>
            {fetching.isPending && <Spinner label="Sending" />} Send it
          </Button>
        </span>
      </Field>
      <Field label="Extracted" hint="A name whose path matches nothing is left out.">
        <span className={box}>
          <Outcome label="Extracted" value={names.data?.value} error={names.error ?? names.data?.error} />
        </span>
      </Field>
    </section>
  );
}
