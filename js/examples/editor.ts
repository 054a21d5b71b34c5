// Edits, columns, undo, patches and a migration.
import assert from "node:assert/strict";

import { Cairn, MemoryBlockStore, Patch } from "cairn-ecs";

const cairn = await Cairn.load();
using world = cairn.world();
world.run("types.flecs", "struct Position(x: f32, y: f32)\nstruct Health(hp: i32)\nLikes {}");

const ship = world.create("ship");
world.set(ship, "Health", { hp: 80 });
world.add(ship, ["Likes", world.create("bob")]);
assert.deepEqual(world.get(ship, "Health"), { hp: 80 });

const swarm = world.createMany(3, ["Position", "Health"]);
swarm.setColumn("Position", Float32Array.of(0, 1, 2, 3, 4, 5));
assert.deepEqual(swarm.column("Position", "y"), Float32Array.of(1, 3, 5));
assert.equal(world.select("Health").length, 4);

world.startUndo();
const saved = world.blocks();
world.group("Sink", () => {
  world.set(ship, "Health", { hp: 0 });
  world.delete("bob");
});
const sunk = world.blocks();
world.undo();
assert.ok(world.root().equals(saved.root));

const store = new MemoryBlockStore();
store.putAll(saved);
store.putAll(sunk);
const patch = await Patch.between(saved.root, sunk.root, store.get);
using peer = cairn.world();
peer.restore(saved.car);
peer.apply(patch.bytes);
assert.ok(peer.root().equals(sunk.root));

using later = cairn.world();
later.run("types.flecs", "struct Position(x: f32, y: f32)\nstruct Health(points: i32)");
assert.equal(world.compare(later)[0]?.verdict, "NeedsMigration");
later.endPrelude();
later.restore(saved, { migrations: "Health: rename hp to points" });
assert.deepEqual(later.get("ship", "Health"), { points: 80 });
