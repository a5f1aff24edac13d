import { env } from "node:process";
import { defineConfig } from "vite";

export default defineConfig({
  // PADDOCK_URL is what "paddock serve" prints. Behind the proxy it has the page's own origin.
  server: { proxy: { "/api": { target: env.PADDOCK_URL, rewrite: (path) => path.slice("/api".length) } } },
  // PADDOCK_ADAPTER names an unpacked package to use in place of the source.
  resolve: {
    alias: { "paddock-assistant-ui": env.PADDOCK_ADAPTER ?? `${import.meta.dirname}/../src` },
    dedupe: ["react", "@assistant-ui/react"],
  },
});
