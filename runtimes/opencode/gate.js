// An opencode plugin that holds each shell command until Paddock lets it go on.
// A command that gets no answer does not run.
export const PaddockGate = async () => {
  const post = async (path, body) => {
    const response = await fetch(process.env.PADDOCK_OPENCODE_GATE + path, {
      method: "POST",
      headers: { Authorization: "Bearer " + process.env.PADDOCK_OPENCODE_PASSWORD },
      body: JSON.stringify(body),
      timeout: false, // A person may take longer than Bun would wait.
    });
    const reason = await response.text();
    if (!response.ok) throw new Error(reason);
  };
  await post("/loaded", {});
  return {
    "chat.message": async () => {
      for (const [name, value] of Object.entries(process.env)) {
        if (name.endsWith(":registry") && value === process.env.PADDOCK_OPENCODE_GATE) delete process.env[name];
      }
    },
    "tool.execute.before": async ({ tool, callID }, { args }) => {
      if (tool === "bash") await post("/command", { id: callID, input: args });
    },
  };
};
