// Two builds of one page: `dist` asks a server, and the playground asks its own wasm module.
import { defineConfig } from "vite";

export default defineConfig(({ mode }) => ({
  base: "./",
  define: { IS_PLAYGROUND: mode === "playground" },
  resolve: {
    alias: {
      "playground.wasm?url": `${process.env.PLAYGROUND_WASM ?? `${import.meta.dirname}/../build/module/playground.wasm`}?url`,
    },
  },
  build: {
    outDir: mode === "playground" ? "../build/playground" : "dist",
    emptyOutDir: true,
    assetsDir: "",
    target: ["chrome123", "firefox120", "safari17.5"],
    modulePreload: { polyfill: false },
    rolldownOptions: { checks: { bundlerTimings: false } },
    license: { fileName: "licences.txt" },
  },
}));
