import { defineConfig } from "vite";

// One script and one style sheet with everything inside, so that a page can hold both and work offline.
export default defineConfig({
  publicDir: false,
  build: {
    emptyOutDir: false,
    assetsInlineLimit: () => true,
    cssCodeSplit: false,
    modulePreload: false,
    license: { fileName: "licenses.md" },
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    rolldownOptions: {
      input: "src/main.tsx",
      output: { format: "iife", entryFileNames: "app.js", assetFileNames: "app[extname]" },
    },
  },
});
