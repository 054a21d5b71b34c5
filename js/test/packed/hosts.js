// The packed tarball, installed in an empty folder, runs examples/site.ts and pair.ts on every host.
//
// Usage: node hosts.js TARBALL. $CHROMIUM names the browser, if it is not `chromium` on the PATH.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import * as vite from "vite";

import { editTogether } from "../../build/examples/pair.js";
import { compareSites } from "../../build/examples/site.js";
import { launchChromium } from "./browser.js";

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const expected = [await compareSites(), await editTogether()];
assert.deepEqual(expected[1].page, { text: "abc" });

const root = mkdtempSync(join(tmpdir(), "cairn-"));
after(() => rmSync(root, { recursive: true }));

const write = (name, text) => writeFileSync(join(root, name), text);
const run = (program, ...words) => execFileSync(program, words, { cwd: root, encoding: "utf8" });
const settings = { root, logLevel: "warn", configFile: false };
const loopback = { host: "127.0.0.1", port: 0 };

write("package.json", '{ "type": "module" }');
run("npm", "install", "--no-audit", "--no-fund", resolve(process.argv[2]));
for (const name of ["site.ts", "pair.ts"]) {
  copyFileSync(beside(`../../examples/${name}`), join(root, name));
}
write(
  "main.ts",
  `import { compareSites } from "./site.js";
   import { editTogether } from "./pair.js";
   console.log(JSON.stringify([await compareSites(), await editTogether()]));`,
);

test("Bun", () => {
  assert.deepEqual(JSON.parse(run(beside("node_modules/.bin/bun"), "main.ts")), expected);
});

test("Node, through tsc with the package's declarations", () => {
  const options = "--strict --target es2022 --module nodenext --outDir node";
  run(beside("../../node_modules/.bin/tsc"), ...options.split(" "), "main.ts");
  assert.deepEqual(JSON.parse(run(process.execPath, "node/main.js")), expected);
});

test("workerd", async (t) => {
  write(
    "worker.js",
    `import wasm from "cairn-ecs/cairn.wasm";
     import history from "cairn-ecs/history.wasm";
     import { compareSites } from "./site.ts";
     import { editTogether } from "./pair.ts";
     const fetch = async () => Response.json([await compareSites(wasm), await editTogether(history)]);
     export default { fetch };`,
  );
  const lib = { entry: "worker.js", formats: ["es"], fileName: "worker" };
  const rollupOptions = { external: [/\.wasm$/], output: { codeSplitting: false } };
  await vite.build({ ...settings, build: { lib, rollupOptions, outDir: "worker" } });
  for (const name of ["cairn.wasm", "history.wasm"]) {
    const wasm = run(process.execPath, "-p", `require.resolve("cairn-ecs/${name}")`).trim();
    copyFileSync(wasm, join(root, "worker", name));
  }
  write(
    "worker/config.capnp",
    `using Workerd = import "/workerd/workerd.capnp";
     const config :Workerd.Config = (
       services = [(name = "main", worker = (compatibilityDate = "2025-01-01", modules = [
         (name = "worker.js", esModule = embed "worker.js"),
         (name = "cairn-ecs/cairn.wasm", wasm = embed "cairn.wasm"),
         (name = "cairn-ecs/history.wasm", wasm = embed "history.wasm")]))],
       sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")]);`,
  );
  const { default: workerd } = (await import("workerd")).default;
  const server = spawn(workerd, ["serve", "--control-fd=3", "worker/config.capnp"], {
    cwd: root,
    stdio: ["ignore", "inherit", "inherit", "pipe"],
  });
  t.after(() => server.kill());
  const [listening] = await once(server.stdio[3], "data");
  const response = await fetch(`http://127.0.0.1:${JSON.parse(listening).port}`);
  assert.deepEqual(await response.json(), expected);
});

test("Chromium, through Vite's build and its development server", async (t) => {
  write(
    "index.html",
    '<link rel="icon" href="data:,"><script type="module" src="main.ts"></script>',
  );
  const browser = await launchChromium(t);
  await vite.build(settings);
  const starts = [
    () => vite.preview({ ...settings, preview: loopback }),
    async () => (await vite.createServer({ ...settings, server: loopback })).listen(),
  ];
  for (const start of starts) {
    const server = await start();
    t.after(() => server.close());
    const page = await browser.newPage();
    const printed = new Promise((succeed, fail) => {
      page.on("console", (message) => message.type() === "log" && succeed(message.text()));
      page.on("pageerror", fail);
    });
    await page.goto(server.resolvedUrls.local[0]);
    assert.deepEqual(JSON.parse(await printed), expected);
  }
});
