// Snapshots, blobs, diffs, patches and migrations.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";

import * as cbor from "@ipld/dag-cbor";
import {
  checkDocument,
  checkEntity,
  checkLayouts,
  cidOf,
  ConflictError,
  diff,
  FormatError,
  LayoutError,
  Patch,
  RAW,
  readBlob,
  readCar,
} from "cairn-ecs";

import { cairn, noise, rootOf, scene, storeOf, worldOf } from "./support.js";

const sha256 = (bytes) => new Uint8Array(createHash("sha256").update(bytes).digest());

function counting(store) {
  const getBlock = async (cid) => {
    getBlock.asked.push(cid.toString());
    await setImmediate();
    return store.get(cid);
  };
  return Object.assign(getBlock, { asked: [] });
}

test("blocks of every length have the digests that Node gives", () => {
  const world = worldOf("struct B(b: sync.Bytes)");
  for (let size = 0; size < 400; size++) {
    const bytes = noise(size);
    assert.deepEqual(cidOf(bytes, RAW).multihash.digest, sha256(bytes));
    world.set(world.create(), "B", { b: size % 50 ? bytes : noise(size * 20) });
  }
  const { root, blocks } = world.blocks();
  assert.ok(root.equals(blocks[0][0]) && root.equals(cidOf(blocks[0][1])));
  blocks.forEach(([cid, bytes]) => assert.deepEqual(cid.multihash.digest, sha256(bytes)));
});

test("each form restores to the same root", () => {
  const world = worldOf(scene);
  const { car } = world.blocks();
  const forms = [
    world.blocks(),
    car,
    car.buffer,
    readCar(car),
    world.snapshot(),
    world.snapshotBytes(),
  ];
  for (const saved of forms) {
    const copy = cairn.world();
    copy.restore(saved);
    assert.equal(rootOf(copy), rootOf(world));
  }
  assert.deepEqual(cbor.decode(world.snapshotBytes()), world.snapshot());
  assert.throws(() => world.restore(car), { code: "exists" });
  assert.throws(() => world.restore(car.subarray(0, 999)), FormatError);
  assert.throws(() => readCar(car.with(-1, ~car.at(-1))), { code: "damaged" });
});

test("a selection narrows a snapshot, and what a restore replaces", () => {
  const world = worldOf("T {}\na { b { T } }\nc { T }");
  const paths = (selection) =>
    world
      .snapshot(selection)
      .entities.flatMap(({ role, path }) => (role === "content" ? path : []));
  assert.deepEqual(paths(["a"]), ["a", "a.b"]);
  assert.deepEqual(paths({ tag: "T" }).sort(), ["a.b", "c"]);
  assert.deepEqual(paths({ roots: ["a"], tag: "T" }), ["a.b"]);
  assert.deepEqual(paths([]), []);

  const saved = world.blocks(["a"]);
  assert.equal(rootOf(world, ["a"]), saved.root.toString());
  world.run("edit.flecs", "a { x {} }\nd {}");
  world.restore(saved, { mode: "inPlace", selection: ["a"] });
  assert.deepEqual(world.restore(saved, { mode: "freshIds", parent: "d" }).copies, ["d.a"]);
  assert.deepEqual(paths(), ["T", "a", "a.b", "c", "d", "d.a", "d.a.b"]);
});

test("a broken rule fails a save, unless someone listens", () => {
  const world = worldOf("struct Hull(hits: {u8, range: {1, 100}})");
  world.add(world.create("a"), "Hull");
  assert.throws(() => world.blocks(), { code: "rule", entity: "a" });
  const found = [];
  const options = { onBrokenRule: (finding) => found.push(finding.member) };
  cairn.world().restore(world.blocks(undefined, options), options);
  assert.deepEqual(found, ["hits", "hits"]);
});

test("Ephemeral parts are read apart from the snapshot", () => {
  const types = "struct Cursor(at: i32)\nCursor { (Sync, Ephemeral) }\na {}";
  const world = worldOf(types, "a { Cursor: {4} }");
  assert.equal(rootOf(world), rootOf(worldOf(types)));
  const [{ path, parts }] = world.ephemeral(["a"]).entities;
  assert.deepEqual([path, parts[0].paths, parts[0].value], ["a", ["Cursor"], { at: 4 }]);
});

test("the strict readers take what is written, and no more", () => {
  const world = worldOf(scene);
  const document = world.snapshot();
  const [record] = document.entities;
  assert.equal(checkDocument(document), document);
  assert.deepEqual(checkDocument(world.snapshotBytes()), document);
  assert.throws(() => checkDocument({ ...document, version: 2 }), { code: "version" });
  assert.throws(() => checkDocument({ ...document, extra: 1 }), /extra/);
  [undefined, null, 5, "a", []].forEach((value) =>
    assert.throws(() => checkDocument(value), FormatError),
  );

  const blocks = world.blocks().blocks.filter(([, bytes]) => cbor.decode(bytes).id);
  document.entities.forEach((entity) => assert.equal(checkEntity(entity), entity));
  blocks.forEach(([, bytes]) => assert.deepEqual(checkEntity(bytes), cbor.decode(bytes)));
  assert.throws(() => checkEntity({ ...record, extra: 1 }), /extra/);
  for (const fault of [{ extra: 1 }, { tags: [1] }, { order: [1] }, { children: [[1, 2]] }]) {
    assert.throws(() => checkEntity({ id: record.id, ...fault }), FormatError);
  }

  const hashes = document.layouts.map(({ hash }) => hash);
  const byPath = document.layouts.map(({ path, hash }) => [path, hash.toString()]);
  for (const known of [hashes, new Set(hashes), new Map(byPath), Object.fromEntries(byPath)]) {
    checkLayouts(document, known);
  }
  assert.throws(() => checkLayouts(document, hashes.slice(1)), new RegExp(byPath[0][0]));
  assert.throws(() => checkLayouts(document, []), LayoutError);
});

test("a blob is saved in chunks, and read only as far as it is asked for", async () => {
  const data = noise(700_000);
  const world = worldOf("struct Terrain(heights: sync.Blob)\na {}");
  const before = world.blocks();
  world.set("a", "Terrain", { heights: data });
  const link = world.get("a", "Terrain").heights;
  const after = world.blocks();
  const store = storeOf(before, after);
  assert.deepEqual(await readBlob(link, store.get), data);
  assert.deepEqual(await readBlob(null, store.get), new Uint8Array());

  const getBlock = counting(store);
  await diff(before.root, after.root, getBlock);
  assert.ok(!getBlock.asked.splice(0).includes(link.toString()));
  assert.deepEqual(
    await readBlob(link, getBlock, { offset: 3e5, size: 1 }),
    data.slice(3e5, 3e5 + 1),
  );
  assert.equal(getBlock.asked.length, 2);

  const [fromCar, fromDocument] = [cairn.world(), cairn.world()];
  fromCar.restore(after);
  assert.deepEqual(fromCar.getBlob(link), data);
  fromDocument.restore(world.snapshot());
  assert.throws(() => fromDocument.blocks(), /chunks of a blob are missing/);
  assert.ok(fromDocument.addBlob(data).equals(link));
  assert.deepEqual(fromDocument.blocks().car, after.car);
});

test("a diff tells each kind of change", async () => {
  const world = worldOf(
    "struct P(x: u64)\na { P: {1} }\nb {}\nc {}\nd {}\ne { OrderedChildren; f {}; g {} }",
  );
  const before = world.blocks();
  world.set("a", "P", { x: 2n ** 64n - 1n });
  world.delete("b");
  world.move("c", "a");
  world.rename("d", "dd");
  world.reorder("e.g", "e.f");
  world.create("h");
  const after = world.blocks();
  const { get } = storeOf(before, after);
  assert.deepEqual(await diff(before.root, after.root.toString(), get), [
    { path: "a", kind: "changed" },
    { path: "a.c", kind: "moved", oldPath: "c" },
    { path: "b", kind: "removed" },
    { path: "dd", kind: "renamed", oldPath: "d" },
    { path: "e", kind: "reordered" },
    { path: "h", kind: "added" },
  ]);
  const [{ id, fields }] = await diff(before.root, after.root, get, { details: true });
  assert.deepEqual(id, world.idOf("a"));
  assert.deepEqual(fields, [
    { part: "P", member: "x", before: "1", after: "18446744073709551615" },
  ]);
  assert.deepEqual(await diff(before.root, before.root, get), []);

  const offline = new Error("offline");
  await assert.rejects(
    diff(before.root, after.root, () => Promise.reject(offline)),
    offline,
  );
  await assert.rejects(
    diff(before.root, after.root, () => undefined),
    { code: "notFound" },
  );
  await assert.rejects(
    diff(before.root, after.root, () => get(before.root)),
    { code: "damaged" },
  );
  await assert.rejects(diff("bafy", after.root, get), /not a CID/);
});

test("a diff fetches few blocks, each once, even if it must look many up", async () => {
  const world = worldOf(`struct P(x: i32, to: entity)
    for i in 0..3000 { "e$i" { P: {i}; child {} } }
    for i in 0..200 { "T$i" {}; "user$i" { "T$i" } }`);
  const before = world.blocks();
  world.set("e77", "P", { x: -1, to: "e2999.child" });
  const after = world.blocks();
  for (let i = 0; i < 200; i++) {
    world.add(`e${i}`, `T${i}`);
  }
  const last = world.blocks();
  const store = storeOf(before, after, last);

  const getBlock = counting(store);
  assert.deepEqual(await diff(before.root, after.root, getBlock), [
    { path: "e77", kind: "changed" },
  ]);
  assert.ok(getBlock.asked.length < 40, `it asked for ${getBlock.asked.length}`);
  assert.equal(new Set(getBlock.asked).size, getBlock.asked.length);

  const tagged = await diff(after.root, last.root, store.get, { details: true });
  assert.deepEqual(
    tagged.map(({ fields }) => `e${fields[0].part.slice(1)}`),
    tagged.map(({ path }) => path),
  );
  assert.equal(tagged.length, 200);
  const [{ fields }] = await diff(before.root, after.root, store.get, {
    details: true,
    findAllPaths: true,
  });
  assert.ok(fields.some((field) => field.after === '"e2999.child"'));
});

test("patches apply, invert, compose and report conflicts", async () => {
  const world = worldOf(scene);
  const versions = [world.blocks()];
  for (const edit of ["harbour { tug { Spot: {1, 1} } }", "$ { Tide: {2} }\nbuoy {}"]) {
    world.run("edit.flecs", edit);
    versions.push(world.blocks());
  }
  const { get } = storeOf(...versions);
  const between = (from, to) => Patch.between(versions[from].root, versions[to].root, get);
  const both = (await between(0, 1)).compose(await between(1, 2));
  assert.deepEqual(Patch.open(both.bytes), await between(0, 2));
  assert.ok(both.describe().some(({ path, kind }) => path === "buoy" && kind === "added"));
  assert.deepEqual(world.apply(both.invert()), []);
  assert.ok(world.root().equals(both.before));

  world.set("Tide", "Tide", { height: 3 });
  assert.throws(() => world.apply(both), ConflictError);
  assert.ok(!world.has("buoy"));
  const [{ kind, path, expected, found, wanted }] = world.apply(both.bytes, { applyRest: true });
  assert.deepEqual([kind, path, expected, found, wanted], ["value", "Tide", "1.5", "3", "2"]);
  assert.ok(world.has("buoy"));
  assert.throws(() => Patch.open(both.bytes.subarray(1)), FormatError);
});

test("changed types are judged, and their values migrated", () => {
  const old = worldOf(
    "struct A(x: i8)\nstruct B(x: i32)\nstruct C(x: i8)\nstruct Same(x: i8)\ne { A: {1}; B: {2}; C: {3} }",
  );
  const later = worldOf("struct A(x: i32)\nstruct B(x: i8)\nstruct D(x: i8)\nstruct Same(x: i8)");
  assert.deepEqual(
    old.compare(later).map(({ type, verdict }) => `${type} ${verdict}`),
    ["A Safe", "B NeedsCheck", "C NeedsMigration", "D Safe"],
  );
  later.endPrelude();
  const migrations = { name: "saves.rules", rules: "\nA: frobnicate" };
  assert.throws(() => later.restore(old.blocks(), { migrations }), {
    file: "saves.rules",
    line: 2,
  });
  const { dropped } = later.restore(old.blocks(), { migrations: { unknownTypes: "drop" } });
  assert.deepEqual(dropped, [{ type: "C", member: undefined, count: 1 }]);
  assert.deepEqual(later.get("e", "B"), { x: 2 });

  old.run("types.flecs", "struct D(y: i8)");
  old.migrate("C: rename x to y\nC: rename to D");
  assert.deepEqual([old.get("e", "C"), old.get("e", "D")], [undefined, { y: 3 }]);
});
