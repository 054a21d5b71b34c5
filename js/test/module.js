// The module itself: its interface, its memory and the ways to load it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { Cairn, CairnError, Flecs, OutOfMemoryError, Patch } from "cairn-ecs";

import {
  cairn,
  compiled,
  fromRoot,
  noise,
  rootOf,
  scene,
  storeOf,
  wasmBytes,
  wasmUrl,
  worldOf,
} from "./support.js";

const historyBytes = readFileSync(new URL(import.meta.resolve("cairn-ecs/history.wasm")));

test("the modules import nothing, and export what the manual lists", () => {
  const manual = readFileSync(fromRoot("docs/web.md"), "utf8");
  const [core, history] = manual
    .split("\n### Exports\n")[1]
    .split("\n#")[0]
    .match(/(^\|.*\n)+/gm)
    .map((table) =>
      table
        .match(/^\|[^|]*/gm)
        .join("")
        .match(/(?<=`)\w+(?=`)/g),
    );
  const builds = [
    [compiled, core],
    [new WebAssembly.Module(historyBytes), [...core, ...history]],
  ];
  for (const [module, listed] of builds) {
    assert.deepEqual(WebAssembly.Module.imports(module), []);
    assert.deepEqual(
      WebAssembly.Module.exports(module)
        .map(({ name }) => name)
        .sort(),
      listed.sort(),
    );
  }
});

test("cairn.wasm is at most 240 KB gzipped", () => {
  const { length } = gzipSync(wasmBytes, { level: 9 });
  assert.ok(length <= 240_000, `it has ${length} bytes`);
});

test("the heap keeps allocations apart, and joins them again once they are freed", () => {
  const { exports } = new WebAssembly.Instance(compiled);
  const view = ({ at, size }) => new Uint8Array(exports.memory.buffer, at, size);
  const choices = noise(12_000);
  const held = new Map();
  const release = (slot) => {
    assert.ok(Buffer.alloc(held.get(slot).size, slot).equals(view(held.get(slot))));
    exports.buf_free(held.get(slot).at, held.get(slot).size);
    held.delete(slot);
  };
  for (let step = 0; step < choices.length; step += 3) {
    const [slot, size] = [choices[step], (choices[step + 1] << (choices[step + 2] % 14)) >> 4];
    if (held.has(slot)) {
      release(slot);
    }
    held.set(slot, { at: exports.buf_alloc(size), size });
    assert.equal(held.get(slot).at % 16, 0);
    view(held.get(slot)).fill(slot);
  }
  const lowest = Math.min(...[...held.values()].map(({ at }) => at));
  [...held.keys()].forEach(release);
  const end = exports.memory.buffer.byteLength;
  assert.ok(exports.buf_alloc(end - lowest - 32) <= lowest);
  assert.equal(exports.memory.buffer.byteLength, end);

  // Pages that the host adds are its own.
  exports.memory.grow(1);
  assert.ok(exports.buf_alloc(1 << 20) > end + 65536);
  assert.equal(exports.buf_alloc(-1), 0);
});

test("the package has the library's version", () => {
  const { version } = JSON.parse(readFileSync(fromRoot("js/package.json")));
  const header = readFileSync(fromRoot("include/cairn/core.h"), "utf8");
  assert.equal(version, /CAIRN_VERSION "(.*)"/.exec(header)[1]);
});

test("the five calls work with no wrapper", () => {
  const { exports } = new WebAssembly.Instance(compiled);
  const view = (at, size) => new Uint8Array(exports.memory.buffer, at >>> 0, size);
  const pass = (text) => {
    const bytes = Buffer.from(text);
    const at = exports.buf_alloc(bytes.length);
    view(at, bytes.length).set(bytes);
    return [at, bytes.length];
  };
  const world = exports.world_new();
  const sizeAt = exports.buf_alloc(4);
  const output = () => {
    const at = exports.world_output(world, sizeAt);
    return view(at, Buffer.from(view(sizeAt, 4)).readUint32LE()).slice();
  };
  assert.notEqual(exports.world_run(world, ...pass("a.flecs"), ...pass("\n\na { B }")), 0);
  assert.match(Buffer.from(output()).toString(), /^a\.flecs: 3: unresolved identifier/);
  assert.equal(exports.world_run(world, ...pass("a.flecs"), ...pass(scene)), 0);
  assert.equal(exports.world_blocks(world, ...pass("harbour")), 0);
  assert.deepEqual(output(), worldOf(scene).blocks(["harbour"]).car);
  exports.buf_free(sizeAt, 4);
  exports.world_free(world);
});

test("it loads from every kind of source", async (t) => {
  const server = createServer(({ url }, response) => {
    const type = url === "/typed" ? "application/wasm" : "application/octet-stream";
    response.writeHead(url === "/lost" ? 404 : 200, { "content-type": type }).end(wasmBytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const site = `http://127.0.0.1:${server.address().port}`;
  const expected = rootOf(worldOf("a {}"));
  const sources = [
    ...[undefined, wasmBytes, Uint8Array.from(wasmBytes).buffer, compiled],
    ...[wasmUrl, wasmUrl.href, fileURLToPath(wasmUrl), new URL("/typed", site), `${site}/plain`],
    ...[new Response(wasmBytes), fetch(`${site}/typed`)],
  ];
  for (const source of sources) {
    const world = (await Flecs.load(source)).world();
    world.run("a.flecs", "a {}");
    assert.equal(rootOf(world), expected);
  }
  await assert.rejects(Cairn.load(`${site}/lost`), /status 404/);
  await assert.rejects(Cairn.load(wasmBytes.subarray(0, 8)), /not cairn\.wasm/);
});

test("what needs no world works before any load", () => {
  const code = 'import { lint } from "cairn-ecs"; console.log(lint("a", "_ {}").length)';
  const options = { cwd: fromRoot("js"), encoding: "utf8" };
  assert.equal(execFileSync(process.execPath, ["--input-type=module", "-e", code], options), "1\n");
});

test("a disposed world throws, and what it gave stays valid", () => {
  const world = worldOf(scene);
  const rows = world.select("Spot");
  const { car } = world.blocks();
  const copy = car.slice();
  world[Symbol.dispose]();
  world.dispose();
  for (const use of [() => world.roots(), () => rows.paths(), () => worldOf().compare(world)]) {
    assert.throws(use, (error) => error instanceof CairnError && /disposed/.test(error.message));
  }
  const size = cairn.memorySize;
  const large = cairn.world();
  large.addBlob(new Uint8Array(size));
  large.dispose();
  assert.ok(cairn.memorySize > size);
  assert.deepEqual(car, copy);
});

test("freed worlds and finished calls give their memory back", async () => {
  const own = await Cairn.load(compiled);
  const sizes = [];
  for (let round = 0; round < 6; round++) {
    const world = own.world({ seed: 1 });
    world.run("scene.flecs", scene);
    world.startUndo();
    const before = world.blocks();
    world.createMany(500, ["Spot"]);
    const after = world.blocks();
    world.root();
    world.apply(
      (await Patch.between(before.root, after.root, storeOf(before, after).get)).invert(),
    );
    world.restore(after, { mode: "inPlace", migrations: "" });
    world.dispose();
    sizes.push(own.memorySize);
  }
  assert.equal(sizes.at(-1), sizes[2]);
});

test("when the module's memory is spent, calls fail and worlds live on", async (t) => {
  const instantiate = t.mock.method(WebAssembly, "instantiate");
  const own = await Cairn.load(compiled);
  const { exports } = await instantiate.mock.calls[0].result;
  const [hungry, other] = [own.world(), own.world()];
  [hungry, other].forEach((world) => world.run("scene.flecs", scene));
  const root = rootOf(other);

  // Pages that are never written cost the machine nothing.
  const hoard = [];
  for (let size = 1 << 28; size >= 1 << 22; size >>= 1) {
    for (let at; (at = exports.buf_alloc(size));) {
      hoard.push(at >>> 0);
    }
  }
  const crowd = "for i in 0..100000 { _ { Spot: {i, i} } }";
  assert.throws(() => hungry.run("crowd.flecs", crowd), OutOfMemoryError);
  assert.throws(() => hungry.addBlob(new Uint8Array(1 << 24)), OutOfMemoryError);
  assert.equal(rootOf(other), root);

  // What is then allocated lies above 2 GiB, where a pointer taken as signed would be negative.
  exports.buf_free(
    hoard.find((at) => at > 2 ** 31),
    0,
  );
  assert.equal(rootOf(hungry), root);
  const high = own.world();
  high.restore(hungry.blocks());
  high.run("crowd.flecs", crowd.replace("100000", "5000"));
  assert.equal(high.select("Spot").paths().length, other.select("Spot").length + 5000);
});

test("a world that reaches its limit is left as it was", () => {
  const empty = rootOf(worldOf("struct P(x: f32)"));
  const saved = worldOf(scene).blocks();
  assert.throws(() => cairn.world({ memoryLimit: 1000 }), OutOfMemoryError);
  const world = cairn.world({ memoryLimit: 8 << 20 });
  world.run("p.flecs", "struct P(x: f32)");
  assert.throws(() => world.createMany(1e6, ["P"]), OutOfMemoryError);
  assert.ok(world.memoryUsed < 8 << 20);
  assert.equal(rootOf(world), empty);
  world.restore(saved, { mode: "inPlace" });
  assert.equal(rootOf(world), saved.root.toString());
});
