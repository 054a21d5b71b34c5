// The examples that the manual's TypeScript is taken from.
import assert from "node:assert/strict";
import { test } from "node:test";

test("the examples run", async () => {
  await import("../build/examples/editor.js");
  await import("../build/examples/team.js");
  const { compareSites } = await import("../build/examples/site.js");
  assert.deepEqual((await compareSites()).changes, [{ path: "site.intro", kind: "changed" }]);
});
