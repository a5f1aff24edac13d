// A plugin for opencode 2 that holds each shell command until Paddock lets it go on.
// A command that gets no answer does not run. It also adds the run's system prompt, and
// waits for the run's MCP servers.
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
      if (tool === "shell" || tool === "bash") await post("/command", { id, input });
    });
    await context.session.hook("context", ({ system }) => {
      if (instructions) system.push({ type: "text", text: instructions });
    });
    // opencode adds a server's tools a moment after it has opened the session.
    const awaited = JSON.parse(process.env.PADDOCK_OPENCODE_SERVERS ?? "[]");
    await context.session.hook("prompt", async () => {
      const deadline = Date.now() + 5000;
      for (const server of awaited.splice(0)) {
        const isOffered = async () => (await context.tool.list()).some((tool) => tool.options?.namespace === server);
        while (Date.now() < deadline && !(await isOffered())) await new Promise((wake) => setTimeout(wake, 25));
      }
    });
    instructions = await post("/loaded", {});
  },
};
