// Takes all that can nest to its limit, and prints how much of the module's stack was never used.
// stack.js runs it with a small stack for the engine, and names the module.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { mock } from "node:test";

import { Cairn, checkEntity, diff, lint, Patch } from "cairn-ecs";

import { storeOf } from "./support.js";

const bytes = readFileSync(new URL(import.meta.resolve(`cairn-ecs/${process.argv[2]}`)));
const instantiate = mock.method(WebAssembly, "instantiate");
const cairn = await Cairn.load(new WebAssembly.Module(bytes));
const { exports } = await instantiate.mock.calls[0].result;

const nest = (count, open, inner, close) => open.repeat(count) + inner + close.repeat(count);
const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("\n");

const types = `struct S0(x: f32)\n${lines(31, (i) => `struct S${i + 1}(x: S${i})`)}\n`;
const value = `S31: ${nest(32, "{", "1", "}")}`;

/** Each makes a script of a given depth, whose deepest place goes on to do more. */
const SCRIPTS = {
  scopes: (n) => nest(n, "a {", value, "}"),
  conditions: (n) => nest(n, "if true {", `a { ${value} }`, "}"),
  loops: (n) => nest(n, "for i in 0..1 {", `a { ${value} }`, "}"),
  withs: (n) => nest(n, "with Disabled {", `a { ${value} }`, "}"),
  parentheses: (n) => `const a: ${nest(n, "(1 + ", "1", ")")}`,
  calls: (n) => `const a: ${nest(n, "flecs.script.math.abs(", "1", ")")}`,
  matches: (n) => `const a: ${nest(n, "match 1 { _: ", "1", " }")}`,
  news: (n) => `struct R(e: entity)\na { ${nest(n, "R: {new { ", value, " }}")} }`,
  functions: (n) => `fn f(n: i32) -> f32 { match n { 0: 1; _: f(n - 1) } }\na { S0: {f(${n})} }`,
  chainedFunctions: (n) =>
    `fn g0() -> i32 { 1 }\n${lines(n, (i) => `fn g${i + 1}() -> i32 { g${i}() }`)}\nconst a: g${n}()`,
  strings: (n) =>
    `fn g0() -> string { "a" }\n${lines(n, (i) => `fn g${i + 1}() -> string { "{g${i}()}" }`)}\nconst a: g${n}()`,
  initializers: (n) =>
    `fn g0() -> S31 { ${value.slice(5)} }\n${lines(n, (i) => `fn g${i + 1}() -> S31 { ${nest(32, "{", `g${i}()${".x".repeat(32)}`, "}")} }`)}\nconst a: g${n}()`,
  templates: (n) =>
    `template T {\nprop n: 0\n${value}\nif n > 0 { c { T: {n - 1} } }\n}\nT a(${n})`,
  includes: (n) => `include ${Math.min(n, 1000)}`,
  prefabs: (n) =>
    `prefab P0 { ${value} }\n${lines(n, (i) => `prefab P${i + 1} : P${i} {}`)}\na : P${n} {}`,
  traits: (n) => `T0 {}\n${lines(n, (i) => `T${i + 1} { (With, T${i}) }`)}\na { T${n} }`,
};

function files(path) {
  const left = Number.parseInt(path);
  return left ? `include ${left - 1}` : `a { ${value} }`;
}

const included = Object.fromEntries(
  Array.from({ length: 1001 }, (_, i) => [`${i}.flecs`, files(`${i}`)]),
);

/** True if it ran, and false if a limit refused it. */
function runs(code) {
  const world = cairn.world();
  try {
    world.run("deep.flecs", types + code, { files: code.startsWith("include") ? included : {} });
    lint("deep.flecs", types + code);
    world.root();
    return true;
  } catch (error) {
    assert.equal(error.code, "limit", `${error.message} in ${code.slice(0, 60)}`);
    return false;
  } finally {
    world.dispose();
  }
}

for (const [name, script] of Object.entries(SCRIPTS)) {
  assert.ok(runs(script(4)), name);
  for (const depth of [20, 110, 240, 1000, 2000]) {
    runs(script(depth));
  }
}

// The deepest hierarchy, as a prefab and its instance, with the deepest value at the bottom.
const world = cairn.world();
world.run("deep.flecs", `${types}prefab P {}\nb { ${value} }\ninstance {}`);
world.startUndo();
const shallow = world.blocks();
let path = "P";
for (let depth = 1; depth < 1024; depth++) {
  path = world.create({ parent: path, name: "c" });
}
assert.throws(() => world.create({ parent: path }), { code: "limit" });
world.set(path, "S31", world.get("b", "S31"));
world.add("instance", ["flecs.core.IsA", "P"]);
const deep = world.blocks();
const { get } = storeOf(shallow, deep);
const patch = await Patch.between(shallow.root, deep.root, get);
assert.ok((await diff(shallow.root, deep.root, get)).length > 2000);
const copies = [
  (copy) => copy.restore(deep),
  (copy) => copy.restore(world.snapshotBytes()),
  (copy) => copy.run("deep.flecs", world.toScript(), { managed: true }),
  (copy) => [copy.restore(shallow), copy.apply(patch)],
];
for (const fill of copies) {
  const copy = cairn.world();
  fill(copy);
  assert.ok(copy.root().equals(deep.root));
}
const later = cairn.world();
later.run("later.flecs", types.replace("f32", "f64"));
assert.equal(world.compare(later).length, 32);
later.endPrelude();
later.restore(deep, { migrations: "" });
world.delete("instance");
world.undo();
assert.ok(world.root().equals(deep.root));
assert.throws(() => checkEntity(new Uint8Array(100_000).fill(0x81)), { code: "limit" });

// The stack lies at the start of the memory and grows down, through what was zero.
console.log(new Uint8Array(exports.memory.buffer).findIndex(Boolean));
