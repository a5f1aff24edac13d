// A history source for a log with one chat message on each line, in OpenAI's format.
// Sample: {"path": "chat.jsonl", "text": "{\"role\": \"user\", \"content\": \"Hello\"}\n"}

export function run({ text }) {
  const entries = text.split("\n").flatMap(parse);
  const outputs = new Map(entries.map((entry) => [entry.tool_call_id, entry.content]));
  const messages = [];
  for (const { role, content, timestamp, model, usage, tool_calls } of entries) {
    if (role !== "user" && role !== "assistant") continue;
    messages.push({ role, text: textOf(content), time: timestamp, usage: usage && usageOf(model, usage) });
    for (const { id, function: call } of tool_calls ?? []) {
      messages.push({ role: "tool", tool: call.name, input: call.arguments, text: textOf(outputs.get(id)) });
    }
  }
  return { cwd: entries.find((entry) => entry.cwd)?.cwd, messages };
}

// The last line may still be being written.
function parse(line, index, lines) {
  try {
    return line.trim() ? [JSON.parse(line)] : [];
  } catch (error) {
    if (index === lines.length - 1) return [];
    throw error;
  }
}

const textOf = (content) => (Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : content);

function usageOf(model, { prompt_tokens = 0, completion_tokens, prompt_tokens_details }) {
  const cached = prompt_tokens_details?.cached_tokens ?? 0;
  return { model, inputTokens: prompt_tokens - cached, cacheReadTokens: cached, outputTokens: completion_tokens };
}
