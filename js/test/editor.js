// The logic of examples/shared-editor, against `cairn serve`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Cairn, Key } from "cairn-ecs/history";
import { WebSocket } from "ws";

import { Board } from "../build/shared-editor/board.js";
import { pathFromRoot, Server, until } from "./server.js";

const WELCOME = "board.welcome";

const textsOf = (board) => board.notes.map(({ text }) => text).sort();

test("two boards edit one world, online and offline", async (t) => {
  const server = new Server(t);
  server.setUpBoard();
  await server.start("board.repo");
  const cairn = await Cairn.load();
  const keys = [await Key.open(), await Key.open()];
  let pointers = [];
  const onPointers = (all) => (pointers = all);
  const ann = new Board(cairn, server.url, keys[0], { WebSocket });
  const bob = new Board(cairn, server.url, keys[1], { WebSocket, onPointers });
  t.after(() => [ann, bob].forEach((board) => board.close()));
  const bothShow = (...texts) =>
    until(() => [ann, bob].every((board) => `${textsOf(board)}` === `${texts}`));

  assert.deepEqual(ann.notes, []);
  assert.throws(() => ann.add({ x: 0, y: 0 }), /not arrived/);
  await bothShow("Open this page twice.");

  ann.write(WELCOME, "Please open this page twice.");
  bob.write(WELCOME, "Open this page twice. 😀");
  bob.move(WELCOME, { x: 7, y: 8 });
  await bothShow("Please open this page twice. 😀");
  await until(() => ann.notes[0].position.x === 7);

  ann.undo();
  await bothShow("Open this page twice. 😀");
  ann.redo();
  await bothShow("Please open this page twice. 😀");

  assert.throws(() => ann.add({ x: 0.5, y: 0 }), /member x/);
  assert.equal(ann.notes.length, 1);

  ann.point({ x: 3, y: 4 });
  await until(() => pointers.length);
  assert.deepEqual(pointers, [{ actor: keys[0].actor, position: { x: 3, y: 4 } }]);
  ann.connection.share(cairn.world().ephemeral()); // It is no position.
  await until(() => !pointers.length);

  await server.kill();
  ann.delete(WELCOME);
  bob.write(bob.add({ x: 1, y: 2 }), "Offline");
  await server.start("board.repo");
  await bothShow("Offline");

  const { entities } = JSON.parse(server.cairn("show", "board.repo", "--json"));
  assert.deepEqual(
    entities.filter(({ path }) => path.startsWith("board.")).map(({ components }) => components),
    [{ Note: { text: "Offline" }, Position: { x: 1, y: 2 } }],
  );
  server.cairn("verify", "board.repo");
});

test("the editor depends on this version's tarball", () => {
  const read = (folder) => JSON.parse(readFileSync(pathFromRoot(`${folder}/package.json`), "utf8"));
  assert.equal(
    read("examples/shared-editor").dependencies["cairn-ecs"],
    `file:../../build/cairn-ecs-${read("js").version}.tgz`,
  );
});
