// Two forks of W(10k), with 1,000 edits each, to the merged root, over loro-crdt importing the same.
import assert from "node:assert/strict";

import { Cairn, History } from "cairn-ecs/history";
import { LoroDoc, LoroMap } from "loro-crdt";

import { compare, timed, workload } from "./measure.js";

const EDITS = 1000;
const TYPES = ["Position", "Velocity", "Health"];

const cairn = await Cairn.load();
const { world, rows, random } = workload(cairn, 10_000);
const paths = rows.paths();
const coordinate = () => Math.fround(random() * 2000 - 1000);
const [ourEdits, theirEdits] = [0, 1].map(() =>
  Array.from({ length: EDITS }, () => [
    paths[Math.floor(random() * paths.length)],
    { x: coordinate(), y: coordinate(), z: coordinate() },
  ]),
);

const origin = new History(world);
origin.commit();
const start = origin.export();

function cairnFork(edits) {
  const history = new History(workload(cairn, 0).world);
  history.import(start);
  edits.forEach(([path, position]) => history.world.set(path, "Position", position));
  history.commit();
  return history;
}

// Loro is quickest with one map for each entity, and with forks that were made from updates.
const document = new LoroDoc();
const entityIn = (fork, path) => fork.getMap("entities").get(path);
const write = (entity, type, value) =>
  Object.entries(value).forEach(([member, number]) => entity.set(`${type}.${member}`, number));
for (const path of paths) {
  const entity = document.getMap("entities").setContainer(path, new LoroMap());
  TYPES.forEach((type) => write(entity, type, world.get(path, type)));
}
document.commit();
const updates = document.export({ mode: "update" });

function loroFork(edits) {
  const fork = new LoroDoc();
  fork.import(updates);
  edits.forEach(([path, position]) => write(entityIn(fork, path), "Position", position));
  fork.commit();
  return fork;
}

// Where only one fork edited, the merge must have that fork's last edit.
const [ours, theirs] = [new Map(ourEdits), new Map(theirEdits)];
const expected = [...ours, ...theirs].filter(([path]) => ours.has(path) !== theirs.has(path));

const change = cairnFork(theirEdits).export(origin.heads);
const update = loroFork(theirEdits).export({ mode: "update", from: document.oplogVersion() });

// The time ends at the merged root. Bringing the live world there costs about as much again.
function inCairn() {
  const history = cairnFork(ourEdits);
  history.checkout(history.heads);
  const [time, root] = timed(() => history.import(change) && history.root());
  history.checkout();
  assert.ok(root.equals(history.world.root()) && history.heads.length === 2);
  expected.forEach(([path, value]) => assert.deepEqual(history.world.get(path, "Position"), value));
  history.world.dispose();
  return time;
}

function inLoro() {
  const fork = loroFork(ourEdits);
  const [time] = timed(() => fork.import(update));
  expected.forEach(([path, value]) =>
    assert.equal(entityIn(fork, path).get("Position.x"), value.x),
  );
  fork.free();
  return time;
}

await compare(inCairn, inLoro, 8);
