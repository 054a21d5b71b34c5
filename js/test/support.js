// What the package's tests share.
import { readFileSync } from "node:fs";

import { Cairn, MemoryBlockStore } from "cairn-ecs";

export const fromRoot = (path) => new URL(`../../${path}`, import.meta.url);

export const wasmUrl = new URL(import.meta.resolve("cairn-ecs/cairn.wasm"));
export const wasmBytes = readFileSync(wasmUrl);
export const compiled = new WebAssembly.Module(wasmBytes);
export const cairn = await Cairn.load(compiled);

export const scene = readFileSync(fromRoot("tests/golden/scene.flecs"), "utf8");

export function worldOf(...scripts) {
  const world = cairn.world();
  scripts.forEach((code) => world.run("test.flecs", code));
  return world;
}

export function storeOf(...snapshots) {
  const store = new MemoryBlockStore();
  snapshots.forEach((snapshot) => store.putAll(snapshot));
  return store;
}

export const rootOf = (world, selection) => world.root(selection).toString();

/** The same bytes for the same seed, with no pattern that a chunker could find. */
export function noise(size, seed = 1) {
  return Uint8Array.from({ length: size }, () => (seed = (seed * 48271) % 0x7fffffff) >> 8);
}
