import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

// Nothing may be loaded from, or sent to, anywhere else. Radix positions its
// pop-ups with inline styles.
const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "font-src 'self' data:",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build", // The development server needs inline scripts and a socket.
  transformIndexHtml: () => [
    { tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: policy }, injectTo: "head-prepend" },
  ],
};

export default defineConfig({
  plugins: [react(), tailwindcss(), contentSecurityPolicy],
  build: {
    chunkSizeWarningLimit: 2000, // It is read from memory.
    // Each file costs a request, so the small modules that screens share are loaded as one.
    rolldownOptions: {
      output: {
        codeSplitting: {
          groups: [
            { name: "first", tags: ["$initial"] },
            { name: "shared", test: /lucide-react|radix-ui|src\/components\/(?!Code|Transform)/, minShareCount: 2 },
          ],
        },
      },
    },
  },
});
