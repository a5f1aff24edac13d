import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../../api/bridge";
import { isObject } from "../../api/json";
import type { Definition, Review } from "../../api/types";
import { Button } from "../../components/Button";
import { Field, NameField } from "../../components/Field";
import { isReadable } from "../../components/fields";
import { JsonText } from "../../components/JsonText";
import { KeyLines } from "../../components/Lines";
import { SaveForm } from "../../components/SaveForm";
import { Screen } from "../../components/Screen";
import { Spinner } from "../../components/states";
import { useStartup } from "../../shell/startup";
import { ApiPicker } from "../apis/ApiPicker";
import { BehaviourFields, behaviourKeys } from "./BehaviourFields";
import { ConfigField, type ConfigSchema } from "./ConfigField";
import { HttpPreview } from "./HttpPreview";
import { ReviewPanel } from "./ReviewPanel";

const hooks = [
  ["prompt_transform", "A transform that rewrites each prompt before it is sent."],
  ["output_transform", "A transform that rewrites the final answer."],
] as const;

interface Props {
  initial: Definition;
  /** It exists already, so it keeps its name. */
  saved: boolean;
  /** It is read before the form opens, so that no field moves from under the pointer. */
  review: Review;
  onClose: () => void;
}

export function AgentForm({ initial, saved, review, onClose }: Props) {
  const wanted = initial.runtime_id.toLowerCase();
  const runtime = useStartup().runtimes.find(({ id, aliases }) => id === wanted || aliases.includes(wanted));
  const { properties = {}, required = [], additionalProperties } = (runtime?.configSchema ?? {}) as ConfigSchema;
  const [definition, setDefinition] = useState(initial);
  const config = definition.runtime_config ?? {};
  const trial = useMutation({ mutationFn: () => call("tryAgent", definition) });
  const change = (changes: Partial<Definition>) => {
    setDefinition({ ...definition, ...changes });
    trial.reset(); // It spoke of the agent as it was.
  };
  const tryIt = async (form: HTMLFormElement | null) => {
    if (await isReadable(form)) trial.mutate();
  };
  const save = async (options: { moveSecrets: boolean }) => {
    const { permissions } = await call("reviewAgent", definition); // The panel at the top shows them.
    return call("saveAgent", { definition, replace: saved, permissions, ...options });
  };
  const takesMore = runtime !== undefined && additionalProperties !== false;
  const more = Object.entries(initial.runtime_config ?? {}).filter(([key]) => !(key in properties));
  // An imported file may have keys that the runtime refuses. They are shown, so that they can be cleared.
  const keys = [...Object.keys(properties), ...(takesMore ? [] : more.map(([key]) => key))];
  const changeMore = (value: unknown = {}) => {
    if (!isObject(value)) throw new Error("expected an object");
    change({ runtime_config: { ...Object.fromEntries(keys.map((key) => [key, config[key]])), ...value } });
  };

  const extra = (
    <>
      <Button disabled={trial.isPending} onClick={({ currentTarget }) => void tryIt(currentTarget.form)}>
        {trial.isPending && <Spinner label="Running" />} Test run
      </Button>
      <p
        role="status"
        title={trial.error?.message ?? trial.data}
        className={`line-clamp-3 max-w-sm text-xs wrap-anywhere ${trial.error ? "text-bad" : "text-good"}`}
      >
        {trial.error?.message ?? (trial.isSuccess && `It answered: ${trial.data}`)}
      </p>
    </>
  );
  return (
    <Screen title={`${saved ? (initial.name ?? "") : "New agent"} · ${runtime?.name ?? initial.runtime_id}`}>
      <SaveForm
        value={definition}
        fields={["name", "apis", ...behaviourKeys, ...hooks.map(([key]) => key), ...keys]}
        save={save}
        onClose={onClose}
        extra={extra}
      >
        {(errorOf) => (
          <>
            <ReviewPanel definition={definition} first={review} />
            <NameField
              value={definition.name ?? ""}
              saved={saved}
              error={errorOf("name")}
              onChange={(name) => change({ name })}
            />
            <BehaviourFields
              runtime={runtime}
              configKeys={keys}
              initial={initial}
              definition={definition}
              errorOf={errorOf}
              change={change}
            />
            {keys.map((key) => (
              <ConfigField
                key={key}
                name={key}
                schema={properties[key] ?? {}}
                required={required.includes(key)}
                error={errorOf(key)}
                value={config[key]}
                onChange={(value) => change({ runtime_config: { ...config, [key]: value } })}
              />
            ))}
            {takesMore && (
              <Field label="More keys" hint="Your own, for templates and code to read from the config.">
                <JsonText
                  placeholder='{"name": "value"}'
                  initial={more.length > 0 ? Object.fromEntries(more) : undefined}
                  onChange={changeMore}
                />
              </Field>
            )}
            {runtime?.previews && <HttpPreview definition={definition} />}
            {hooks.map(([key, description]) => (
              <ConfigField
                key={key}
                name={key}
                schema={{ description }}
                required={false}
                error={errorOf(key)}
                value={definition[key]}
                onChange={(value) => change({ [key]: value })}
              />
            ))}
            {(runtime?.takesApis === true || initial.apis) && (
              <Field name="apis" error={errorOf("apis")} hint="It can call their tools, and never sees their keys.">
                <ApiPicker always names={definition.apis} onChange={(apis) => change({ apis })} />
              </Field>
            )}
            {(runtime?.capabilities.workspace ?? true) && (
              <Field name="keys" hint="The secrets that its process gets, by name.">
                <KeyLines initial={initial.keys} onChange={(keys) => change({ keys })} />
              </Field>
            )}
          </>
        )}
      </SaveForm>
    </Screen>
  );
}
