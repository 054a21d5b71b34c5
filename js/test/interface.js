// Each name that the package has released is still there. A release may add lines to the record,
// with `node test/interface.js --record`, and may never remove one.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import ts from "typescript";

import { fromRoot } from "./support.js";

const RECORD = fromRoot("tests/golden/interface-web.txt");
const ENTRIES = ["cairn-ecs", "cairn-ecs/history"];

const typesOf = (entry) => fileURLToPath(import.meta.resolve(entry)).replace(/\.js$/, ".d.ts");

function isOwnAndPublic({ declarations: [declaration] = [], name }) {
  return (
    /^\w+$/.test(name) &&
    !name.startsWith("__") &&
    declaration?.getSourceFile().fileName.includes("/dist/") &&
    !declaration.getSourceFile().fileName.includes("/node_modules/") &&
    !(ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier)
  );
}

/** Every export, and every member of a class or an interface among them. */
function offered() {
  const program = ts.createProgram(ENTRIES.map(typesOf), {
    module: ts.ModuleKind.NodeNext,
    types: [],
  });
  const checker = program.getTypeChecker();
  const [core, history] = ENTRIES.map((entry) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(typesOf(entry)));
    return checker.getExportsOfModule(module).flatMap((exported) => {
      const isAlias = exported.flags & ts.SymbolFlags.Alias;
      const symbol = isAlias ? checker.getAliasedSymbol(exported) : exported;
      const members = [checker.getDeclaredTypeOfSymbol(symbol), checker.getTypeOfSymbol(symbol)]
        .flatMap((type) => type.getProperties())
        .filter(isOwnAndPublic);
      return [exported.name, ...members.map((member) => `${exported.name}.${member.name}`)];
    });
  });
  const more = history.filter((name) => !core.includes(name));
  return [...core, ...more.map((name) => `history ${name}`)];
}

const recorded = readFileSync(RECORD, "utf8").split("\n").filter(Boolean);

if (process.argv.includes("--record")) {
  const all = [...new Set([...recorded, ...offered()])].sort();
  writeFileSync(RECORD, all.map((line) => `${line}\n`).join(""));
} else {
  test("the package offers all that it has released, and what is new is recorded", () => {
    assert.ok(recorded.includes("World.run"));
    assert.deepEqual([...new Set(offered())].sort(), recorded);
  });
}
