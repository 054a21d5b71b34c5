// The deepest nesting that the limits allow fits both stacks, with room to spare.
//
// Usage: node stack.js [OPTION...] tries each of Node's options, such as those that pick a compiler.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const script = fileURLToPath(import.meta.resolve("./deep.js"));
const given = process.argv.slice(2);
const trials = given.length
  ? given.flatMap((option) => ["cairn.wasm", "history.wasm"].map((module) => [option, module]))
  : [["--liftoff", "history.wasm"]];

for (const [option, module] of trials) {
  test(`the deepest nesting fits half of Node's stack, in ${module} with ${option}`, () => {
    const words = [option, "--stack-size=492", script, module];
    const unused = Number(execFileSync(process.execPath, words, { encoding: "utf8" }));
    assert.ok(unused > 256 * 1024, `only ${unused} bytes of the module's stack were left`);
  });
}
