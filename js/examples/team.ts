// Merging, history and access.
import assert from "node:assert/strict";

import { Cairn, History, Key, merge } from "cairn-ecs/history";

const cairn = await Cairn.load();
const scene = `struct Ship(hp: i32, log: string)
               Ship { log { (Merge, Text) } }
               fleet { ship { Ship: {hp: 100, log: "Left port."} } }`;

using world = cairn.world();
world.run("scene.flecs", scene);
const mine = new History(world);
mine.commit("Begin");

using other = cairn.world();
const theirs = new History(other);
theirs.import(mine.export());

const shared = mine.heads;
mine.splice("fleet.ship", "Ship", { member: "log", at: 10, insert: " Fair wind." });
mine.commit();
other.set("fleet.ship", "Ship", { hp: 80, log: "Left our port." });
theirs.commit("Hit a rock");

mine.import(theirs.export(shared));
theirs.import(mine.export(shared));
assert.deepEqual(world.get("fleet.ship", "Ship"), { hp: 80, log: "Left our port. Fair wind." });
assert.deepEqual(world.root(), other.root());

const withHp = (hp: number) => {
  world.set("fleet.ship", "Ship", { hp, log: "" });
  return world.blocks();
};
const [base, ours, yours] = [withHp(100), withHp(90), withHp(70)];
assert.equal(merge(base, ours, yours).conflicts[0]?.member, "hp");
world.restore(merge(base, ours, yours, { winner: "theirs" }), { mode: "inPlace" });
assert.deepEqual(world.root(), yours.root);

const [owner, guest] = [await Key.open(), await Key.open()];
const guarded = new History(world, { key: owner });
guarded.commit("Begin");
guarded.grant({ holder: guest.actor, level: "write", path: "fleet" });
assert.equal(guarded.explain(guest.actor, "fleet.ship").level, "write");
