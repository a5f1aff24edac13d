import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call, messageOf } from "../../api/bridge";
import type { API, APIReview, OpenedAPI, Operation } from "../../api/types";
import { Facts, sendFacts } from "../../components/Facts";
import { Field, NameField } from "../../components/Field";
import { PairLines } from "../../components/Lines";
import { SaveForm } from "../../components/SaveForm";
import { Screen } from "../../components/Screen";
import { Select } from "../../components/Select";
import { TransformInput } from "../../components/TransformInput";
import { useSettled } from "../../components/useSettled";
import { formatCount, formatTokens } from "../../format";
import { AuthFields } from "./AuthFields";
import { Operations } from "./Operations";
import { selecting } from "./selection";
import { ToolDialog } from "./ToolDialog";

export function ApiForm({ opened, onClose }: { opened: OpenedAPI; onClose: () => void }) {
  const { document, documentId } = opened;
  const saved = opened.api.name !== "";
  const [api, setApi] = useState(opened.api);
  const [chosen, setChosen] = useState<ReadonlySet<string>>(new Set(opened.chosen));
  const [trying, setTrying] = useState<Operation>();
  const change = (changes: Partial<API>) => setApi({ ...api, ...changes });
  const choose = (routes: ReadonlySet<string>) => {
    setChosen(routes);
    change(selecting(routes, document.operations));
  };
  const settled = useSettled({ ...api, name: "" });
  const review = useQuery({
    queryKey: ["reviewApi", documentId, settled],
    queryFn: () => call("reviewAPI", { documentId, api: settled }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const missing = review.data?.missingHeaders ?? [];

  return (
    <Screen title={`${saved ? api.name : "New API"} · ${document.title}`}>
      <SaveForm
        value={api}
        fields={["name", "response_transform"]}
        save={() => call("saveAPI", { documentId, api, replace: saved })}
        onClose={onClose}
        extra={review.data && <Weight review={review.data} />}
      >
        {(errorOf) => (
          <>
            <NameField value={api.name} saved={saved} error={errorOf("name")} onChange={(name) => change({ name })} />
            <Field
              name="base_url"
              error={review.data?.needsBaseUrl ? "The document names no whole address to call." : undefined}
            >
              <input
                className="field"
                spellCheck={false}
                placeholder={document.servers[0]}
                value={api.base_url ?? ""}
                onChange={({ target }) => change({ base_url: target.value.trim() })}
              />
            </Field>
            <AuthFields auth={api.auth} schemes={document.security} onChange={(auth) => change({ auth })} />
            <Field
              name="headers"
              hint="Sent with every call. ${NAME} stands for a secret."
              error={missing.length > 0 ? `Some operations need a value for ${missing.join(", ")}.` : undefined}
            >
              <PairLines initial={api.headers ?? {}} onChange={(headers) => change({ headers })} />
            </Field>
            <Field
              name="response_transform"
              hint="A transform that trims each response before a model reads it."
              error={errorOf("response_transform")}
            >
              <TransformInput
                value={api.response_transform}
                onChange={(response_transform) => change({ response_transform })}
              />
            </Field>
            <Field name="compact" hint="A model then gets three tools that search and call the operations.">
              <Select
                value={String(api.compact ?? "")}
                onChange={(value) => change({ compact: value ? value === "true" : undefined })}
              >
                <option value="">Past 100 operations</option>
                <option value="true">Always</option>
                <option value="false">Never</option>
              </Select>
            </Field>
            {review.error && (
              <p role="alert" className="text-bad wrap-anywhere">
                {messageOf(review.error)}
              </p>
            )}
            {review.data && review.data.sends.length > 0 && (
              <Facts label="What saving agrees to" facts={sendFacts(review.data.sends)} />
            )}
            <Operations
              document={document}
              names={api.rename ?? {}}
              skipped={review.data?.skipped ?? []}
              chosen={chosen}
              onChoose={choose}
              onTry={setTrying}
            />
          </>
        )}
      </SaveForm>
      {trying && (
        <ToolDialog
          documentId={documentId}
          api={api}
          operation={trying}
          onRename={(rename) => change({ rename })}
          onClose={() => setTrying(undefined)}
        />
      )}
    </Screen>
  );
}

function Weight({ review: { tools, changing, compact, weight, fullWeight } }: { review: APIReview }) {
  return (
    <p role="status" className="text-xs text-muted">
      {formatCount(tools, "tool")}, {changing} can change data · ≈{formatTokens(weight)} tokens a request
      {compact && `, in place of ${formatTokens(fullWeight)}`}
    </p>
  );
}
