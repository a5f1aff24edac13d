import { defineConfig } from "vite";

export default defineConfig({
  build: {
    lib: { entry: "src/index.ts", formats: ["es"], fileName: "index" },
    minify: false,
    rolldownOptions: { external: ["react", "@assistant-ui/react"] },
  },
});
