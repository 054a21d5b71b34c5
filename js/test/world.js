// Scripts, edits, columns and undo.
import assert from "node:assert/strict";
import { test } from "node:test";

import { CairnError, LayoutError, lint, ScriptError } from "cairn-ecs";

import { cairn, rootOf, scene, worldOf } from "./support.js";

test("a script's error has its place, and the script changes nothing", () => {
  const world = worldOf("a {}");
  assert.throws(
    () => world.run("site.flecs", "b {}\n\nc { Nobody }"),
    (error) => {
      assert.ok(error instanceof ScriptError && error instanceof CairnError);
      assert.match(error.message, /^site\.flecs: 3: unresolved identifier/);
      const { name, code, file, line, column } = error;
      assert.deepEqual(
        [name, code, file, line, column],
        ["ScriptError", "script", "site.flecs", 3, 5],
      );
      return true;
    },
  );
  assert.deepEqual(world.roots(), ["a"]);
  assert.throws(() => world.run("a", "for i in 0..99 { _ {} }", { budgets: { entities: 9 } }), {
    code: "limit",
  });
});

test("a script means the same however it was saved", () => {
  const saved = `\uFEFF${scene.replaceAll("\n", "\r\n")}`;
  for (const code of [saved, Buffer.from(saved)]) {
    assert.equal(rootOf(worldOf(code)), rootOf(worldOf(scene)));
  }
  assert.deepEqual(worldOf("").roots(), []);
});

test("includes come from an object or a function", () => {
  const files = { "lib/a.flecs": "include b\na {}", "lib/b.flecs": Buffer.from("b {}") };
  for (const given of [files, (path) => files[path]]) {
    const world = cairn.world();
    world.run("main.flecs", "include lib/a", { files: given });
    assert.deepEqual(world.roots(), ["a", "b"]);
    assert.throws(() => world.run("m", "include c", { files: given }), /cannot include c\.flecs/);
  }
});

test("a managed script replaces its last run, and a prelude is saved only as it is used", () => {
  const world = worldOf("Used {}\nUnused {}");
  world.endPrelude();
  world.run("level.flecs", "a {}\nb {}", { managed: true });
  world.run("level.flecs", "b { Used }", { managed: true });
  assert.deepEqual(
    world.snapshot().entities.map(({ path }) => path),
    ["b", "Used"],
  );
});

test("lint gives findings and throws syntax errors", () => {
  assert.deepEqual(lint("a.flecs", "a {}"), []);
  const findings = lint("a.flecs", "a {}\nfor i in 0..2 { b {} }");
  assert.deepEqual([findings[0].file, findings[0].line], ["a.flecs", 2]);
  assert.throws(() => lint("a.flecs", "a {"), ScriptError);
});

test("a written script runs to the same root", () => {
  const world = worldOf(scene);
  assert.equal(rootOf(worldOf(world.toScript())), rootOf(world));
});

test("edits give what a script would", () => {
  const types = "struct P(x: f32)\nLikes {}\nHot {}\na { OrderedChildren; one {}; two {} }\nb {}";
  const world = worldOf(types);
  world.set("a.one", ["P", "b"], { x: 0.1 });
  world.add("a.one", ["Likes", "b"]);
  world.add("b", "Hot");
  world.add("b", "P");
  world.remove("b", "Hot");
  const declared = "a { one { (P, b): {0.1}; (Likes, b) } }\nb { P: {} }";
  assert.equal(rootOf(world), rootOf(worldOf(types, declared)));
  assert.deepEqual(world.get("a.one", ["P", "b"]), { x: Math.fround(0.1) });
  assert.equal(world.get("a.two", "P"), undefined);
  assert.deepEqual(
    [world.has("b", "P"), world.has("b", "Hot"), world.has("c")],
    [true, false, false],
  );

  world.reorder("a.two", "a.one");
  assert.deepEqual(world.children("a"), ["a.two", "a.one"]);
  const id = world.idOf("a.one");
  assert.equal(world.move(world.rename("a.one", "1.5"), "b"), "b.1\\.5");
  assert.equal(world.pathOf(id), "b.1\\.5");
  assert.equal(world.create("b.1\\.5.x\\.y"), "b.1\\.5.x\\.y");
  assert.match(world.create({ parent: "b" }), /^b\.#[0-9a-f]{32}$/);
  world.delete("b");
  assert.equal(world.pathOf(id), undefined);
});

test("a seed fixes the ids, which are otherwise random", () => {
  const [a, b, c, d] = [7, 7n, undefined, undefined].map((seed) => cairn.world({ seed }).create());
  assert.equal(a, "#00000000000000070000000000000001");
  assert.equal(a, b);
  assert.notEqual(c, d);
});

test("values cross exactly", () => {
  const world = worldOf(scene, "struct W(u: uptr, i: iptr, f: f64, n: i32, s: string)\nw {}");
  const log = world.get("harbour.tug", "Log");
  assert.deepEqual(
    [log.tonnes, log.debt, log.note],
    [2n ** 64n - 1n, -(2n ** 53n) - 1n, "smörgås"],
  );
  assert.equal(world.pathOf(world.get("harbour.barge", "Log").follows), "harbour.tug");
  assert.deepEqual(world.get("harbour.tug", "Paint"), { shade: [200, 0, 0] });
  const root = rootOf(world);
  world.set("harbour.tug", "Log", log);
  assert.equal(rootOf(world), root);

  const wide = { u: 2n ** 64n - 1n, i: -(2n ** 63n), n: 0, s: `\uFEFF${"🪨".repeat(40)}` };
  for (const f of [NaN, Infinity, -Infinity, -0, 2 ** 60, 5e-324]) {
    world.set("w", "W", { ...wide, f, n: -0 });
    const read = world.get("w", "W");
    assert.deepEqual({ ...read, f: Number(read.f) }, { ...wide, f });
  }
  world.set(
    "w",
    "Prices",
    new Map([
      [30, 4],
      [1, 2.5],
    ]),
  );
  assert.deepEqual(world.get("w", "Prices"), world.get("harbour.north pier.1", "Prices"));
  world.set("w", "Paint", { shade: Uint16Array.of(1, 2, 3) });
  assert.deepEqual(world.get("w", "Paint"), { shade: [1, 2, 3] });
});

test("bad arguments are refused by name", () => {
  const world = worldOf("struct P(x: i8)\na {}");
  const cycle = {};
  cycle.x = cycle;
  const root = rootOf(world);
  assert.throws(() => world.set("a", "P", { x: 128 }), LayoutError);
  assert.throws(() => world.set("a", "P", { x: 128 }), {
    entity: "a",
    component: "P",
    member: "x",
  });
  for (const [call, words] of [
    [() => world.set("a", "P", { y: 1 }), /unknown member 'y'/],
    [() => world.set("a", "P", { x: undefined }), /cannot hold/],
    [() => world.set("a", "P", { x: 2n ** 64n }), /cannot hold/],
    [() => world.set("a", "P", cycle), /nested/],
    [() => world.get("b", "P"), /'b'/],
    [() => world.delete("a\0b"), /NUL/],
    [() => world.delete(5), /string/],
    [() => world.run("a.flecs"), /text or bytes/],
    [() => world.create("a"), /'a'/],
    [() => world.create("b.c"), /'b'/],
    [() => world.createMany(-1, []), /count/],
    [() => world.pathOf(new Uint8Array(3)), /16 bytes/],
    [() => world.snapshot(["b"]), /'b'/],
    [() => world.restore(world.blocks(), { mode: "over" }), /not one of/],
    [() => world.undo(), /startUndo/],
    [() => cairn.world({ seed: 0 }), /seed/],
  ]) {
    assert.throws(call, (error) => error instanceof CairnError && words.test(error.message));
  }
  assert.equal(rootOf(world), root);
});

test("setting a template runs it", () => {
  const world = worldOf('template T {\nprop n: 1\nfor i in 0..n { "c$i" {} }\n}\na {}');
  world.set("a", "T", { n: 2 });
  assert.deepEqual(world.children("a"), ["a.c0", "a.c1"]);
});

test("a column has the class of its kind, and the values that get gives", () => {
  const classes = {
    ...{
      bool: Uint8Array,
      char: Int8Array,
      byte: Uint8Array,
      f32: Float32Array,
      f64: Float64Array,
    },
    ...{ u8: Uint8Array, u16: Uint16Array, u32: Uint32Array, u64: BigUint64Array },
    ...{ i8: Int8Array, i16: Int16Array, i32: Int32Array, i64: BigInt64Array },
    ...{ uptr: BigUint64Array, iptr: BigInt64Array },
  };
  const members = Object.keys(classes).map((kind) => `m${kind}: ${kind}`);
  const world = worldOf(`struct All(${members})\nstruct Outer(s: string, all: All)`);
  const rows = world.createMany(2, ["Outer"]);
  for (const [kind, Class] of Object.entries(classes)) {
    const values = Class.from(["0", "1"]);
    rows.setColumn("Outer", values, `all.m${kind}`);
    assert.deepEqual(rows.column("Outer", `all.m${kind}`), values);
  }
  const sums = rows
    .paths()
    .map((path) => Object.values(world.get(path, "Outer").all).reduce((a, b) => a + b));
  assert.deepEqual(sums, [0, members.length]);
  assert.throws(() => rows.column("Outer", "all"), /one kind/);
  assert.throws(() => rows.column("Outer", "s"), /one kind/);
  assert.throws(() => rows.column("Outer", "none"), /no such member/);
  assert.throws(() => rows.setColumn("Outer", Uint8Array.of(0, 2), "all.mbool"), /0 or 1/);
  assert.throws(
    () => rows.setColumn("Outer", new Int32Array(2), "all.mf32"),
    /Float32Array of length 2/,
  );
});

test("rows follow their entities, and a write reaches the root or changes nothing", () => {
  const world = worldOf(
    "struct P(x: f32, y: f32)\nT {}\nprefab F { P: {} }\na { P: {} }\nb { P: {} }",
  );
  const rows = world.select("P");
  assert.deepEqual(rows.paths(), ["a", "b"]);
  assert.deepEqual(world.select("P", "flecs.core.Prefab").paths(), ["F"]);
  world.add("a", "T");
  world.root();
  rows.setColumn("P", Float32Array.of(1, 2, 3, 4));
  assert.deepEqual(world.get("b", "P"), { x: 3, y: 4 });
  assert.equal(rootOf(world), world.blocks().root.toString());
  world.delete("b");
  assert.throws(() => rows.setColumn("P", new Float32Array(4)), /deleted/);
  assert.throws(() => rows.paths(), CairnError);
  assert.deepEqual(world.get("a", "P"), { x: 1, y: 2 });
});

test("every edit is one step, which undo takes back and redo repeats", () => {
  const world = worldOf(scene);
  const saved = world.blocks();
  world.startUndo();
  const roots = [rootOf(world)];
  for (const edit of [
    () => world.run("edit.flecs", "x { Spot: {1, 1} }\ny {}"),
    () => world.set("x", "Spot", { x: 2, y: 2 }),
    () => world.createMany(5, ["Spot"], "y"),
    () =>
      world.select("Spot").setColumn("Spot", world.select("Spot").column("Spot", "x").fill(9), "x"),
    () => world.group("Tidy", () => world.delete(world.move("harbour", "y"))),
    () => world.restore(saved, { mode: "inPlace" }),
  ]) {
    edit();
    roots.push(rootOf(world));
  }
  assert.deepEqual(world.undoLabels(), ["", "Tidy", "", "", "", ""]);
  const visit = (step) => roots.map(() => [rootOf(world), step()][0]);
  assert.deepEqual(
    visit(() => world.undo()),
    roots.toReversed(),
  );
  assert.equal(world.undo(), false);
  assert.equal(world.redoLabels().length, 6);
  assert.deepEqual(
    visit(() => world.redo()),
    roots,
  );

  assert.throws(
    () => world.group("Half", () => [world.delete("harbour"), world.delete("no")]),
    /'no'/,
  );
  assert.equal(rootOf(world), roots.at(-1));
  assert.equal(world.undoLabels().length, 6);
});
