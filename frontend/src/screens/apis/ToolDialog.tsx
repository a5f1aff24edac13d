import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import TextareaAutosize from "react-textarea-autosize";
import { call, messageOf } from "../../api/bridge";
import { stringifyExact } from "../../api/json";
import type { API, Operation } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Facts, sendFacts } from "../../components/Facts";
import { Field } from "../../components/Field";
import { Outcome } from "../../components/Outcome";
import { Select } from "../../components/Select";
import { Spinner } from "../../components/states";
import { argumentsOf, typesOf, type ArgumentSchema } from "./arguments";
import { routeOf } from "./selection";

interface Props {
  documentId: number;
  api: API;
  operation: Operation;
  onRename: (rename: Record<string, string>) => void;
  onClose: () => void;
}

/** Shows an operation as the tool that a model would get, and calls it. */
export function ToolDialog({ documentId, api, operation, onRename, onClose }: Props) {
  const route = routeOf(operation);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const described = useQuery({
    queryKey: ["tool", documentId, api, route],
    queryFn: () => call("describeTool", { documentId, api, route }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const { tool, sends = [] } = described.data ?? {};
  const schema = (tool?.inputSchema ?? {}) as ArgumentSchema;
  const trial = useMutation({
    mutationFn: () => call("tryTool", { documentId, api, route, arguments: argumentsOf(typed, schema) }),
  });
  const rename = (name: string) =>
    onRename(Object.fromEntries(Object.entries({ ...api.rename, [route]: name }).filter(([, given]) => given)));

  const actions = (
    <>
      {tool && !tool.readOnly && (
        <p className="flex-1 self-center text-warn">This call is real, and may change data.</p>
      )}
      <Button onClick={onClose}>Close</Button>
      <Button look="primary" disabled={!tool || trial.isPending} onClick={() => trial.mutate()}>
        {trial.isPending && <Spinner label="Calling" />} Call it
      </Button>
    </>
  );
  const about = tool?.description ?? operation.summary;
  const description = (
    <span className="line-clamp-4 wrap-anywhere">{about === route ? "The document does not describe it." : about}</span>
  );
  return (
    <Dialog wide title={route} description={description} actions={actions} onDismiss={onClose}>
      <Field label="Tool’s name" error={described.error ? messageOf(described.error) : undefined}>
        <input
          className="field"
          spellCheck={false}
          placeholder={operation.name}
          value={api.rename?.[route] ?? ""}
          onChange={({ target }) => rename(target.value.trim())}
        />
      </Field>
      {Object.entries(schema.properties ?? {}).map(([name, argument]) => (
        <Field key={name} label={name} required={schema.required?.includes(name)} hint={argument.description}>
          <Argument
            schema={argument}
            text={typed[name] ?? ""}
            onChange={(text) => setTyped({ ...typed, [name]: text })}
          />
        </Field>
      ))}
      {sends.length > 0 && <Facts label="What calling agrees to" facts={sendFacts(sends)} />}
      {(trial.isSuccess || trial.isError) && (
        <div className="rounded-md border bg-canvas *:max-h-72" ref={(box) => box?.scrollIntoView()}>
          <Outcome label="Response" value={trial.data} error={trial.error} />
        </div>
      )}
    </Dialog>
  );
}

interface ArgumentProps {
  schema: ArgumentSchema;
  text: string;
  onChange: (text: string) => void;
}

function Argument({ schema, text, onChange }: ArgumentProps) {
  const types = typesOf(schema);
  const options = schema.enum?.filter((option) => option !== null) ?? (types.includes("boolean") && [true, false]);
  if (options) {
    return (
      <Select value={text} onChange={onChange}>
        <option value="">Not given</option>
        {options
          .map((option) => (typeof option === "string" ? option : stringifyExact(option)))
          .map((option) => (
            <option key={option} value={option}>
              {option}
            </option>
          ))}
      </Select>
    );
  }
  return (
    <TextareaAutosize
      spellCheck={false}
      maxRows={10}
      placeholder={types.includes("string") ? "Text" : `JSON ${types.join(" or ")}`}
      className="field block resize-none py-1.5 font-mono text-xs"
      value={text}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
