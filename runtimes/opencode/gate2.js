// A plugin for opencode 2 that holds each shell command until Paddock lets it go on.
// A command that gets no answer does not run. It also adds the run's system prompt.
export default {
  id: "paddock.gate",
  async setup(context) {
    const post = async (path, body) => {
      const response = await fetch(process.env.PADDOCK_OPENCODE_GATE + path, {
        method: "POST",
        headers: { Authorization: "Bearer " + process.env.PADDOCK_OPENCODE_PASSWORD },
        body: JSON.stringify(body),
        timeout: false, // A person may take longer than Bun would wait.
      });
      const text = await response.text();
      if (!response.ok) throw new Error(text);
      return text;
    };
    let instructions = "";
    await context.tool.hook("execute.before", async ({ tool, id, input }) => {
      if (tool === "shell") await post("/command", { id, input });
    });
    await context.session.hook("context", ({ system }) => {
      if (instructions) system.push({ type: "text", text: instructions });
    });
    instructions = await post("/loaded", {});
  },
};
