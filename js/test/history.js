// Merging, history and access, with no server.
import assert from "node:assert/strict";
import { createPublicKey, verify } from "node:crypto";
import { test } from "node:test";

import * as cbor from "@ipld/dag-cbor";
import * as core from "cairn-ecs";
import {
  Cairn,
  cidOf,
  conflictsOf,
  History,
  Key,
  merge,
  RefusedError,
  resolve,
} from "cairn-ecs/history";

import { cairnReplicas, readTrace, replay } from "../bench/trace.js";
import { noise, scene as everything, worldOf } from "./support.js";

const cairn = await Cairn.load();
const [owner, guest] = [await Key.open(), await Key.open()];

const SCENE = `
  struct Ship(hp: i32, gold: i32, log: string)
  Ship { log { (Merge, Text) }
         gold { (Merge, Counter) } }
  struct Art(image: sync.Blob)
  east { a { Ship: {hp: 1, log: "abc"} } }
  west { b { Ship: {hp: 1, log: ""} } }`;

function begin(options, script = SCENE) {
  const history = new History(cairn.world(), options);
  history.world.run("scene.flecs", script);
  history.commit("begin");
  return history;
}

function clone(origin, options) {
  const history = new History(cairn.world(), options);
  history.import(origin.export());
  return history;
}

const shipOf = ({ world }, path = "east.a") => world.get(path, "Ship");

function write(history, members, path = "east.a") {
  history.world.set(path, "Ship", { ...shipOf(history, path), ...members });
  return history.commit(JSON.stringify(members));
}

function meet(...histories) {
  const exports = histories.map((history) => history.export());
  histories.forEach((history) => history.import(exports));
  for (const history of histories) {
    assert.deepEqual(
      [history.root(), history.world.root()],
      [histories[0].root(), histories[0].root()],
    );
  }
}

test("both builds write the same bytes, and only the larger has history", async () => {
  const world = cairn.world();
  world.run("scene.flecs", everything);
  assert.deepEqual(world.blocks().car, worldOf(everything).blocks().car);
  assert.throws(() => new History(worldOf()), /cairn-ecs\/history/);
  await assert.rejects(
    Cairn.load(import.meta.resolve("cairn-ecs/cairn.wasm")),
    /not history\.wasm/,
  );
  const offered = Object.keys(await import("cairn-ecs/history"));
  assert.deepEqual(
    Object.keys(core).filter((name) => !offered.includes(name)),
    [],
  );
});

test("a three-way merge follows the rules, and its conflicts can be resolved", () => {
  const snapshot = (hp, gold, log) => {
    const { world } = begin();
    world.set("east.a", "Ship", { hp, gold, log });
    return world.blocks();
  };
  const [base, ours, theirs] = [
    snapshot(1, 5, "abc"),
    snapshot(2, 7, "Xabc"),
    snapshot(3, 4, "abcY"),
  ];
  const merged = merge(base, ours, theirs.car);
  assert.deepEqual(merge(base, theirs, ours).root, merged.root);
  assert.deepEqual(conflictsOf(merged.car), merged.conflicts);
  const [{ kind, path, part, member, live, other }, ...rest] = merged.conflicts;
  assert.deepEqual([kind, path, part, member, rest], ["value", "east.a", "Ship", "hp", []]);
  assert.deepEqual([live, other].sort(), ["2", "3"]);

  const expected = (hp) => snapshot(Number(hp), 6, "XabcY").root;
  assert.deepEqual(resolve(merged, "live").root, expected(live));
  assert.deepEqual(resolve(merged, () => "other").root, expected(other));
  assert.deepEqual(resolve(merged, () => undefined).root, merged.root);
  assert.deepEqual(merge(base, ours, theirs, { winner: "ours" }).root, expected(2));
  const choose = (conflict) => (conflict.member === "hp" ? "theirs" : "ours");
  assert.deepEqual(merge(base, ours, theirs, { winner: choose }).root, expected(3));

  assert.throws(() => merge(base, ours, theirs, { winner: () => assert.fail("mine") }), /mine/);
  assert.throws(
    () => merge(base, ours, theirs, { winner: () => conflictsOf(base) }),
    /may not call/,
  );
  assert.throws(() => merge(base, ours, theirs, { winner: "mine" }), { code: "argument" });
  assert.throws(() => merge(base, ours, theirs.car.subarray(0, -1)), core.FormatError);
});

test("the log, diffs, blame and checkouts tell what was committed", () => {
  const history = begin({ actor: "AB".repeat(32) });
  const first = write(history, { hp: 2 });
  const second = write(history, { gold: 9 });
  assert.equal(history.commit(), undefined);
  const [latest, ...earlier] = history.log();
  const { clock, ...entry } = latest;
  const [actor, root] = ["ab".repeat(32), history.world.root()];
  assert.deepEqual(entry, { id: second, parents: [first], actor, message: '{"gold":9}', root });
  assert.ok(Math.abs(clock - Date.now()) < 3.6e6);
  assert.deepEqual(
    earlier.map(({ id }) => id),
    [first, history.first],
  );
  assert.deepEqual(history.log({ version: `${first}`, limit: 1 }), [history.find(first)]);
  assert.equal(history.find(root), undefined);
  assert.deepEqual(history.blame("east.a", "Ship", { member: "hp" })[0].id, first);
  assert.deepEqual(history.diff(first)[0].fields, [
    { part: "Ship", member: "gold", before: "0", after: "9" },
  ]);

  history.world.delete("west");
  assert.throws(() => history.checkout(first), /not been committed/);
  history.checkout(first, { discardEdits: true });
  assert.deepEqual(history.world.root(), history.root(first));
  write(history, { log: "x" });
  assert.deepEqual([history.heads.length, shipOf(history).gold], [2, 0]);
  history.checkout();
  assert.deepEqual(shipOf(history), { hp: 2, gold: 9, log: "x" });
  history.verify();
  assert.throws(() => history.checkout([]), { code: "argument" });
  assert.throws(() => history.checkout(root), { code: "notFound" });
});

test("changes arrive in any order, twice or with gaps", () => {
  const origin = begin();
  const messages = [origin.export()];
  for (let hp = 2; hp < 6; hp++) {
    const { heads } = origin;
    origin.world.set("west", "Art", { image: noise(3000, hp) });
    write(origin, { hp });
    messages.push(origin.export(heads));
  }
  const history = new History(cairn.world());
  const updates = [];
  history.subscribe(({ changes }) => updates.push([changes.length, shipOf(history).hp]));
  assert.deepEqual(history.import([messages[4], messages[2]]), []);
  assert.equal(history.missing.length, 2);
  [0, 1, 1, 3, 4].forEach((index) => history.import(messages[index]));
  assert.deepEqual(updates, [
    [1, 1],
    [2, 3],
    [2, 5],
  ]);
  assert.deepEqual([history.missing, history.world.blocks().car], [[], origin.world.blocks().car]);
  assert.throws(() => history.import(messages[1].subarray(1)), core.FormatError);
  assert.throws(() => history.import(begin({}, "other {}").export()), /another repository/);

  const shallow = new History(cairn.world());
  shallow.import(origin.export([], { shallow: true }));
  origin.cut(origin.heads[0]);
  assert.deepEqual([shallow.log(), shallow.log().length], [origin.log(), 1]);
});

test("an import waits for edits that are not committed, and loses none", () => {
  const ours = begin();
  const theirs = clone(ours);
  write(theirs, { gold: 2 });
  ours.world.set("east.a", "Ship", { hp: 1, gold: 3, log: "abc" });
  ours.import(theirs.export());
  assert.equal(shipOf(ours).gold, 3);
  ours.commit();
  assert.equal(shipOf(ours).gold, 5);
});

test("a conflict is everyone's until someone resolves it", () => {
  const ours = begin();
  const theirs = clone(ours);
  write(ours, { hp: 2 });
  write(theirs, { hp: 3 });
  meet(ours, theirs);
  const [{ other }] = theirs.conflicts();
  assert.equal(ours.resolve("later"), undefined);
  assert.ok(ours.resolve("other"));
  meet(ours, theirs);
  assert.deepEqual([theirs.conflicts(), shipOf(theirs).hp], [[], Number(other)]);
});

test("undo takes back only one's own edits, and revert anyone's", () => {
  const ours = begin();
  const theirs = clone(ours);
  write(ours, { hp: 2 });
  const change = write(theirs, { gold: 7 });
  meet(ours, theirs);
  assert.ok(ours.undo());
  assert.deepEqual([shipOf(ours).hp, shipOf(ours).gold], [1, 7]);
  assert.equal(ours.undo(), undefined);
  ours.redo();
  ours.revert(change, "no");
  assert.deepEqual([shipOf(ours).hp, shipOf(ours).gold, ours.log()[0].message], [2, 0, "no"]);
});

test("branches stay apart until they are merged or picked from", () => {
  const history = begin();
  write(history, { hp: 2 });
  history.createBranch("draft", history.first);
  history.switchBranch("draft");
  assert.equal(shipOf(history).hp, 1);
  write(history, { gold: 5 });
  const change = write(history, { log: "abcd" });
  history.world.delete("west");
  assert.throws(() => history.switchBranch("main"), /not been committed/);
  history.switchBranch("main", { discardEdits: true });
  assert.deepEqual(shipOf(clone(history)), { hp: 2, gold: 0, log: "abc" });

  history.createBranch("picked");
  history.switchBranch("picked");
  assert.deepEqual([history.cherryPick(change)], history.heads);
  assert.deepEqual([shipOf(history), history.log().length], [{ hp: 2, gold: 0, log: "abcd" }, 3]);
  history.switchBranch("main");
  assert.equal(history.mergeBranch("draft").length, 2);
  assert.deepEqual(shipOf(history), { hp: 2, gold: 5, log: "abcd" });

  history.deleteBranch("draft");
  assert.deepEqual([history.branch, history.branches], ["main", ["main", "picked"]]);
  assert.throws(() => history.createBranch("picked"), { code: "exists" });
  assert.throws(() => history.switchBranch("draft"), { code: "notFound" });
  assert.throws(() => history.deleteBranch("main"), { code: "state" });
});

test("splices count as JavaScript's strings do", () => {
  const ours = begin();
  const theirs = clone(ours);
  const choices = noise(900);
  let model = "abc";
  for (let step = 0; step < choices.length; step += 3) {
    const points = [...model];
    const start = choices[step] % (points.length + 1);
    const at = points.slice(0, start).join("").length;
    const remove = points.slice(start, start + (choices[step + 1] % 3)).join("").length;
    const insert = ["", "é", "😀", "plain words", "語"][choices[step + 2] % 5];
    ours.splice("east.a", "Ship", { member: "log", at, remove, insert });
    model = model.slice(0, at) + insert + model.slice(at + remove);
    if (step % 30 === 0) {
      ours.commit();
    }
  }
  ours.commit();
  meet(ours, theirs);
  assert.equal(shipOf(theirs).log, model);

  write(ours, { log: "😀" });
  const bad = [
    { at: 1 },
    { at: 3 },
    { at: 0, remove: 1 },
    { at: -1 },
    { member: "hp" },
    { member: "log[0]" },
  ];
  for (const splice of bad) {
    assert.throws(() => ours.splice("east.a", "Ship", { member: "log", at: 0, ...splice }), {
      code: "argument",
    });
  }
  ours.splice("east.a", "Ship", { member: "log", at: 2, insert: "!" });
  assert.ok(write(ours, { log: "set after a splice" }));
});

test("a splice says which of two like letters went, where comparing could not", () => {
  const texts = [0, 1].map((at) => {
    const ours = begin();
    write(ours, { log: "aa" });
    const theirs = clone(ours);
    ours.splice("east.a", "Ship", { member: "log", at, remove: 1 });
    theirs.splice("east.a", "Ship", { member: "log", at: 1, insert: "-" });
    [ours, theirs].forEach((history) => history.commit());
    meet(ours, theirs);
    return shipOf(ours).log;
  });
  assert.deepEqual(texts, ["-a", "a-"]);
});

test("a splice reaches into lists", () => {
  const script = `Pages { vector: {type: string} }
                  struct Book(title: string, pages: Pages)
                  book { Book: {pages: ["", "aa"]} }`;
  const history = begin({}, script);
  history.splice("book", "Book", { member: "pages[1]", at: 1, insert: "b" });
  history.commit();
  assert.deepEqual(clone(history).world.get("book", "Book").pages, ["", "aba"]);
});

test("the start of the two-person trace leaves both with one text", (t) => {
  const trace = readTrace();
  if (!trace) {
    return t.skip("the test data is absent");
  }
  const transactions = trace.txns.slice(0, 1500);
  const [first, second] = replay(transactions, cairnReplicas(cairn));
  const patches = transactions.flatMap((each) => each.patches);
  assert.equal(first, second);
  assert.equal(
    first.length,
    patches.reduce((sum, [, gone, text]) => sum + text.length - gone, 0),
  );
});

test("a change's signature is as the format says, and a false one is refused", async () => {
  const seed = Key.newSeed();
  assert.equal((await Key.open(seed)).actor, (await Key.open(seed)).actor);
  await assert.rejects(Key.open(seed.subarray(1)), { code: "argument" });

  const origin = begin({ key: owner });
  const history = clone(origin, { key: guest });
  const ids = [write(origin, { hp: 2 }), write(origin, { hp: 3 })];
  const pack = cbor.decode(origin.export(origin.first));
  const [block, signed] = pack.changes[1];
  const { signature, ...claim } = cbor.decode(signed);
  const x = Buffer.from(owner.actor, "hex").toString("base64url");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  const statement = Buffer.concat([Buffer.from("cairn/change/1\0"), cidOf(block).bytes]);
  assert.ok(verify(null, statement, key, signature));

  const forged = cbor.encode({
    ...claim,
    signature: signature.map((byte, at) => byte ^ (at === 9)),
  });
  for (const [bad, reason] of [
    [forged, /forged/],
    [new Uint8Array(), /not signed/],
    [pack.changes[0][1], /altered/],
  ]) {
    const bytes = cbor.encode({ ...pack, changes: [pack.changes[0], [block, bad]] });
    assert.throws(
      () => history.import(bytes),
      (error) =>
        error instanceof RefusedError &&
        reason.test(error.message) &&
        error.refused[0].change.equals(ids[1]),
    );
    assert.deepEqual([history.heads, shipOf(history).hp], [[ids[0]], 2]);
  }
  history.verify();
  assert.throws(() => clone(origin), /needs a key/);
});

test("grants are enforced, explained and revoked", () => {
  const origin = begin({ key: owner });
  const grant = { holder: guest.actor, level: "write", path: "east" };
  origin.grant(grant);
  assert.deepEqual(origin.grants(guest.actor), [grant]);
  assert.deepEqual(origin.grants()[0], { holder: owner.actor, level: "admin" });
  const { reason, ...access } = origin.explain(guest.actor, "west.b", "Ship");
  assert.deepEqual(access, { level: "none", anywhere: "write", isTentative: false });
  assert.match(reason, /west/);

  const history = clone(origin, { key: guest });
  assert.throws(() => write(history, { hp: 5 }, "west.b"), { code: "denied" });
  history.checkout(undefined, { discardEdits: true });
  assert.throws(() => history.grant({ ...grant, path: "west" }), { code: "denied" });
  write(history, { hp: 2 });
  meet(origin, history);
  origin.revoke({ holder: guest.actor });
  write(history, { hp: 3 });
  meet(origin, history);
  assert.equal(shipOf(history).hp, 2);
  assert.throws(() => origin.explain("nobody"), { code: "argument" });
});

test("a validator judges each part, and a replica that lacks it refuses", () => {
  const seen = [];
  const small = (part) => {
    seen.push(part);
    assert.notEqual(part.after.hp, 13);
    return part.after.hp > 9 ? "too strong" : undefined;
  };
  const script = `${SCENE}\naccess { small {} }\nShip { (sync.ValidatedBy, access.small) }`;
  const origin = begin({ key: owner, validators: { small } }, script);
  const lax = clone(origin, { key: owner, validators: { small: () => undefined } });
  const lacking = clone(origin, { key: owner });
  write(origin, { hp: 9 });
  const { actor, path, component, before, after } = seen.at(-1);
  assert.deepEqual(
    [actor, path, component, before.hp, after.hp],
    [owner.actor, "east.a", "Ship", 1, 9],
  );
  assert.throws(() => lacking.import(origin.export()), /small/);
  assert.throws(() => write(origin, { hp: 13 }), /it threw/);
  write(lax, { hp: 10 });
  assert.throws(() => origin.import(lax.export()), /too strong/);
});

test("a change under an authority counts once it is countersigned", () => {
  const script = `${SCENE}\naccess { "${owner.actor}" {} }`;
  const origin = begin({ key: owner }, script);
  origin.world.add("Ship", ["sync.Authority", `access.${owner.actor}`]);
  origin.commit();
  origin.grant({ holder: "everyone", level: "write", path: "east" });
  const history = clone(origin, { key: guest });
  const change = write(history, { hp: 2 });
  origin.import(history.export());
  assert.deepEqual([origin.tentative, shipOf(origin).hp, shipOf(history).hp], [[change], 1, 2]);
  origin.countersign(change);
  meet(origin, history);
  assert.deepEqual([history.tentative, history.heads, shipOf(origin).hp], [[], [change], 2]);
});

test("a history goes with its world, and gives its memory back", () => {
  const sizes = Array.from({ length: 5 }, () => {
    const history = begin();
    history.createBranch("draft");
    history.splice("east.a", "Ship", { member: "log", at: 0, insert: "x".repeat(1 << 20) });
    history.world.dispose();
    assert.throws(() => history.heads, /disposed/);
    history.dispose();
    return cairn.memorySize;
  });
  assert.equal(sizes.at(-1), sizes[1]);
  const history = begin();
  const used = history.world.memoryUsed;
  history.dispose();
  assert.throws(() => history.commit(), /disposed/);
  assert.ok(history.world.memoryUsed < used);
});
