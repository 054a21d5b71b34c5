// The package against `cairn serve`, and against a server that lies.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";

import * as cbor from "@ipld/dag-cbor";
import { Cairn, cidOf, History, Key, RAW, readBlob, RefusedError, Remote } from "cairn-ecs/history";
import { WebSocket } from "ws";

import { Server, until } from "./server.js";
import { noise } from "./support.js";

const cairn = await Cairn.load();

const SCENE = `
  struct Score(points: i32)
  Score { (Merge, Counter) }
  struct Art(image: sync.Blob)
  struct Raw(data: sync.Bytes)
  east { Score: {0} }
  west { Score: {0} }`;

async function serve(t) {
  const server = new Server(t);
  writeFileSync(join(server.folder, "scene.flecs"), SCENE);
  server.cairn("init", "team.repo");
  server.cairn("commit", "team.repo", "scene.flecs", "-m", "Begin");
  await server.start("team.repo");
  return server;
}

/** Each grant is a level, and perhaps a path. */
async function member(server, grants, options) {
  const key = await Key.open();
  grants.forEach((grant) => server.cairn("grant", "team.repo", key.actor, ...grant.split(" ")));
  const history = new History(cairn.world(), { key });
  return { key, history, world: history.world, remote: new Remote(server.url, key, options) };
}

function connect(t, peer, options) {
  const errors = [];
  const onError = (error) => errors.push(error);
  const connection = peer.remote.connect(peer.history, { WebSocket, onError, ...options });
  t.after(() => connection.close());
  return Object.assign(peer, { connection, errors });
}

const pointsOf = ({ world }) => world.get("east", "Score").points;

function score(peer) {
  peer.world.set("east", "Score", { points: pointsOf(peer) + 1 });
  return peer.history.commit();
}

test("connections share edits and values, and outlive the server", async (t) => {
  const server = await serve(t);
  const states = [];
  const one = connect(t, await member(server, ["write"]), {
    onState: (state) => states.push(state),
  });
  await one.connection.synced();
  one.connection.share({ at: 1 });
  one.connection.share({ at: 2 });
  const two = connect(t, await member(server, ["write"]));
  await two.connection.synced();
  await until(() => [...two.connection.peers.values()][0]?.value.at === 2);
  assert.equal([...two.connection.peers.values()][0].actor, one.key.actor);
  assert.throws(() => one.connection.share(new Uint8Array(1 << 16)), { code: "limit" });

  [one, two, one].forEach(score);
  await until(() => pointsOf(one) === 3 && pointsOf(two) === 3);

  await server.kill();
  await until(() => one.connection.state === "offline" && !two.connection.peers.size);
  [one, two].forEach(score);
  const synced = one.connection.synced();
  await server.start("team.repo");
  await synced;
  await until(() => pointsOf(one) === 5 && pointsOf(two) === 5 && two.connection.peers.size);
  assert.equal(server.cairn("checkout", "team.repo", "main"), `${two.world.root()}`);
  server.cairn("verify", "team.repo");

  one.connection.close();
  await until(() => !two.connection.peers.size);
  assert.deepEqual(states, ["online", "offline", "online", "closed"]);
  await assert.rejects(one.connection.synced(), /closed/);
});

test("a socket that has gone quiet is replaced, and nothing is missed", async (t) => {
  const server = await serve(t);
  const sockets = [];
  class Watched extends WebSocket {
    constructor(url) {
      super(url);
      sockets.push(this);
    }
  }
  const peer = connect(t, await member(server, ["read"], { timeout: 2000 }), {
    WebSocket: Watched,
  });
  await peer.connection.synced();
  const count = sockets.length;
  sockets.at(-1).onmessage = null;
  server.cairn("grant", "team.repo", peer.key.actor, "write");
  await until(() => sockets.length > count && peer.connection.state === "online");
  assert.equal(peer.history.explain(peer.key.actor).level, "write");
});

test("the server's grants decide who connects, reads and writes", async (t) => {
  const server = await serve(t);
  const stranger = connect(t, await member(server, []));
  await assert.rejects(stranger.connection.synced(), { code: "denied", status: 403 });
  assert.deepEqual([stranger.connection.state, stranger.errors.length], ["closed", 1]);

  const reader = await member(server, ["read east"]);
  await assert.rejects(reader.remote.sync(reader.history), { status: 403 });
  reader.world.restore(await reader.remote.snapshot());
  assert.deepEqual([reader.world.has("east"), reader.world.has("west")], [true, false]);

  const writer = connect(t, await member(server, ["read", "write east"]));
  await writer.connection.synced();
  server.cairn("revoke", "team.repo", writer.key.actor, "write", "east");
  await until(() => writer.history.explain(writer.key.actor, "east").level === "read");
  assert.throws(() => score(writer), { code: "denied" });
});

test("blobs, large changes and new branches go up and come down", async (t) => {
  const server = await serve(t);
  const progress = [];
  const onProgress = (done, size) => progress.push(done / size);
  const [one, two] = [
    await member(server, ["write"]),
    await member(server, ["write"], { onProgress }),
  ];
  assert.equal((await one.remote.sync(one.history)).received.length, 3);
  const [image, data] = [noise(300_000), noise(1 << 20, 2)];
  one.world.set("east", "Art", { image });
  const sent = [one.history.commit()];
  ["a", "b", "c"].forEach((name) => one.world.set(one.world.create(name), "Raw", { data }));
  sent.push(one.history.commit(), score(one));
  assert.deepEqual(await one.remote.sync(one.history), { received: [], sent, refused: [] });
  assert.deepEqual((await one.remote.sync(one.history)).sent, []);

  await two.remote.sync(two.history);
  assert.deepEqual(two.world.root(), one.world.root());
  assert.ok(progress.length > 1 && progress.at(-1) === 1);
  const link = two.world.get("east", "Art").image;
  assert.throws(() => two.world.getBlob(link), { code: "notFound" });
  two.world.addBlob(await readBlob(link, two.remote.getBlock));
  assert.ok(Buffer.from(image).equals(two.world.getBlob(link)));

  const late = new History(cairn.world(), { key: two.key });
  await two.remote.sync(late, { shallow: true });
  assert.deepEqual([late.log().length, late.root()], [1, one.world.root()]);

  one.history.createBranch("draft", sent[0]);
  one.history.switchBranch("draft");
  await one.remote.sync(one.history);
  assert.equal(server.cairn("checkout", "team.repo", "draft"), `${one.world.root()}`);
});

test("a server that lies or stalls changes nothing", async (t) => {
  const key = await Key.open();
  const origin = new History(cairn.world(), { key });
  origin.world.run("scene.flecs", SCENE);
  origin.commit();
  const history = new History(cairn.world(), { key });
  history.import(origin.export());
  score({ history: origin, world: origin.world });
  const forged = origin.export(history.heads).slice();
  forged[forged.length - 20] ^= 1;

  const nothing = { left: 0, pack: new Uint8Array(), heads: history.heads, known: [], reached: [] };
  const slice = (size) => ({
    ...nothing,
    pack: noise(4),
    part: { of: cidOf(noise(3), RAW), size, offset: 0 },
  });
  let reply;
  const server = createServer(({ url }, response) => {
    const body = url === "/v1/challenge" ? { challenge: noise(32) } : reply;
    return body && response.end(typeof body === "string" ? body : cbor.encode(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const lies = [
    ["<html>", /not DAG-CBOR/],
    [{ ...nothing, left: "many" }, /no valid 'left'/],
    [{ ...nothing, left: 1 }, /sends no more/],
    [slice(4), /does not match/],
    [slice(8), /keeps starting again/],
    [slice(2 ** 40), /larger than/],
  ];
  for (const [lie, complaint] of lies) {
    reply = lie;
    await assert.rejects(new Remote(url, key).sync(history), complaint);
  }
  reply = { ...nothing, pack: forged };
  const { refused } = await new Remote(url, key).sync(history);
  assert.match(new RefusedError(refused).message, /forged/);
  reply = undefined;
  await assert.rejects(new Remote(url, key, { timeout: 100 }).sync(history), /does not answer/);
  assert.deepEqual(history.heads, [origin.first]);
  assert.throws(() => new Remote("ftp://127.0.0.1", key), { code: "argument" });
});
