// The deepest nesting that the limits allow fits both stacks, with room to spare.
//
// Usage: node stack.js [OPTION...] tries each of Node's options, such as those that pick a compiler.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const script = fileURLToPath(import.meta.resolve("./deep.js"));
const options = process.argv.length > 2 ? process.argv.slice(2) : ["--liftoff"];

for (const option of options) {
  test(`the deepest nesting fits half of Node's stack, with ${option}`, () => {
    const words = [option, "--stack-size=492", script];
    const unused = Number(execFileSync(process.execPath, words, { encoding: "utf8" }));
    assert.ok(unused > 256 * 1024, `only ${unused} bytes of the module's stack were left`);
  });
}
