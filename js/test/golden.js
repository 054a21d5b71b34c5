// The modules read the files that the native library stored, and write the same bytes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Patch } from "cairn-ecs";
import { Cairn, cidOf, History, RAW } from "cairn-ecs/history";

import { cairn, fromRoot, scene, worldOf } from "./support.js";

const golden = (name) => new Uint8Array(readFileSync(fromRoot(`tests/golden/${name}`)));
const witnessed = readFileSync(fromRoot("tests/golden/witness.txt"), "utf8");

test("the script and each golden snapshot give both snapshots", () => {
  const restored = ["scene.car", "scene.cbor"].map((name) => {
    const world = cairn.world();
    world.restore(golden(name));
    return world;
  });
  for (const world of [worldOf(scene), ...restored]) {
    assert.deepEqual(world.blocks().car, golden("scene.car"));
    assert.deepEqual(world.snapshotBytes(), golden("scene.cbor"));
  }
});

test("the golden patch has the inverse that it has natively", () => {
  const inverse = Patch.open(golden("edit.patch")).invert();
  assert.ok(witnessed.includes(`edit.patch inverted ${cidOf(inverse.bytes, RAW)}\n`));
});

test("the golden history replays, and is exported as it came", async () => {
  const history = new History((await Cairn.load()).world());
  history.import(golden("history.pack"));
  history.verify();
  assert.deepEqual(history.export(), golden("history.pack"));
});
