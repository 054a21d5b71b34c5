// The manual's code is taken from the examples, which run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { fromRoot } from "./support.js";

const read = (path) => readFileSync(fromRoot(path), "utf8");
const squeezed = (code) => code.replace(/\s+/g, " ").trim();

test("the examples run", async () => {
  await import("../build/examples/editor.js");
  await import("../build/examples/team.js");
  const { compareSites } = await import("../build/examples/site.js");
  assert.deepEqual((await compareSites()).changes, [{ path: "site.intro", kind: "changed" }]);
});

test("each paragraph of code in the manual is in an example", () => {
  const examples = [
    ...["site", "editor", "team"].map((name) => `js/examples/${name}.ts`),
    "examples/bytes.c",
    "examples/shared-editor/main.ts",
  ];
  const sources = squeezed(examples.map(read).join(""));
  const pages = ["docs/web.md", "docs/web-history.md", "js/README.md"].map(read).join("");
  const blocks = [...pages.matchAll(/^```(?:ts|c)\n(.*?)^```/gms)];
  const paragraphs = blocks.flatMap(([, code]) => code.split("\n\n")).map(squeezed);
  assert.ok(paragraphs.length > 5);
  assert.deepEqual(
    paragraphs.filter((paragraph) => !sources.includes(paragraph)),
    [],
  );
});
