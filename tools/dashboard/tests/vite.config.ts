import { readdirSync } from "node:fs";
import { defineConfig } from "vite";

// Node 20 runs no TypeScript, so each test file and the benchmark become a script first.
export default defineConfig({
  publicDir: false,
  build: {
    ssr: true,
    target: "node20",
    emptyOutDir: false,
    rolldownOptions: {
      input: readdirSync("tests")
        .filter((name) => /\.(test|bench)\.ts$/.test(name))
        .map((name) => `tests/${name}`),
      output: { entryFileNames: "[name].mjs", chunkFileNames: "[name].mjs" },
    },
  },
});
