import { useQuery } from "@tanstack/react-query";
import { reportQuery } from "../../api/queries";
import type { ChatSettings, RuntimeInfo } from "../../api/types";
import type { Choice } from "../../components/Picker";
import { keyInWords } from "../../format";
import type { Message } from "../../thread/fold";
import { useChats } from "./chats";
import { useDefaults } from "./settings";

const effortInWords = (level: string) => (level === "xhigh" ? "Extra high" : keyInWords(level));

function lastModelOf(messages: Message[]) {
  const answer = messages.findLast((message) => message.role === "assistant" && message.spend.model !== "");
  return answer?.role === "assistant" ? answer.spend.model : undefined;
}

function defaultChoice(name: string | undefined): Choice {
  return {
    value: "",
    label: name ? `Default (${name})` : "Default",
    hint: "From Settings, or the agent’s own settings",
  };
}

/** Returns the choices of model and effort, and the names of those in force, also where nothing is chosen. */
export function useModels(sessionId: string, runtime: RuntimeInfo, settings: ChatSettings) {
  const defaults = useDefaults(settings);
  const listed =
    useQuery(reportQuery(runtime.id, settings.agent, "", settings.machine)).data?.inspection?.models.items ?? [];
  const lastUsed = useChats(({ open }) => lastModelOf(open[sessionId]?.messages ?? []));
  const entryOf = (model: string | undefined) => listed.find(({ id }) => id === model);
  const nameOf = (model: string | undefined) => entryOf(model)?.name || model;

  const usualModel = defaults?.model || listed.find((entry) => entry.default)?.id;
  const model = settings.model || usualModel || lastUsed;
  const usualEffort = defaults?.effort || entryOf(model)?.defaultEffort;
  const effort = settings.effort || usualEffort;

  const models = listed
    .filter(({ id }) => id !== "default")
    .map(({ id, name }): Choice => {
      const hasOwnName = name !== "" && name.toLowerCase() !== id.toLowerCase();
      return { value: id, label: name || id, hint: hasOwnName ? id : undefined };
    });
  if (settings.model && !entryOf(settings.model)) {
    const hint = listed.length > 0 ? `Not in ${runtime.name}’s list` : undefined;
    models.unshift({ value: settings.model, label: settings.model, hint });
  }

  function effortsOf(chosen: string | undefined) {
    const own = entryOf(chosen || usualModel)?.efforts ?? [];
    return own.length > 0 ? own : runtime.efforts;
  }
  const efforts = effortsOf(settings.model).map((level) => ({ value: level, label: effortInWords(level) }));

  return {
    modelName: nameOf(model) ?? "Default model",
    models: [defaultChoice(nameOf(usualModel)), ...models],
    effortName: effort ? effortInWords(effort) : "Default effort",
    efforts: efforts.length > 0 ? [defaultChoice(usualEffort && effortInWords(usualEffort)), ...efforts] : [],
    effortsOf,
  };
}
