// The deepest nesting that the limits allow fits both stacks, with room to spare.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const KIB = 1024;

for (const compiler of ["--liftoff-only", "--no-liftoff"]) {
  test(`the deepest nesting fits half of Node's stack, with ${compiler}`, () => {
    const words = [compiler, "--stack-size=492", fileURLToPath(import.meta.resolve("./deep.js"))];
    const unused = Number(execFileSync(process.execPath, words, { encoding: "utf8" }));
    assert.ok(unused > 256 * KIB, `only ${unused} bytes of the module's stack were left`);
  });
}
