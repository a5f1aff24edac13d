// An extension of pi that holds each tool call, unless it only reads, until Paddock lets
// it go on. pi-acp passes the question on, with the call in ACP's form as its message.
import { readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const reading = ["read", "grep", "find", "ls"];
const kinds = { bash: "execute", powershell: "execute", edit: "edit", write: "edit" };

const absolute = (cwd, path) => {
  const plain = path.replace(/^@/, "").replace(/^~(?=$|[/\\])/, homedir());
  return resolve(cwd, plain.startsWith("file://") ? fileURLToPath(plain) : plain);
};

const textOf = (path) => {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
};

const diffsOf = (toolName, { path, content, edits }) => {
  const changes = toolName === "write" ? [{ oldText: textOf(path), newText: content }] : (edits ?? []);
  return changes.map(({ oldText, newText }) => ({ type: "diff", path, oldText, newText }));
};

export default (pi) => {
  pi.on("tool_call", async ({ toolName, toolCallId, input }, context) => {
    if (reading.includes(toolName)) return undefined;
    const kind = Object.hasOwn(kinds, toolName) ? kinds[toolName] : "other";
    const call = { toolCallId, title: toolName, kind, rawInput: input };
    if (kind === "edit") {
      input.path = absolute(context.cwd, input.path); // So pi writes to the very path that was allowed.
      call.locations = [{ path: input.path }];
      call.content = diffsOf(toolName, input);
    }
    const allowed = await context.ui.confirm("paddock", JSON.stringify(call));
    return allowed ? undefined : { block: true, reason: "The user denied this call." };
  });
  writeFileSync(process.env.PADDOCK_PI_LOADED, "");
};
