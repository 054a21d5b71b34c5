// Answering the module in the middle of a call, as bindings/wasm/history/ask.h describes.
import type { Module } from "../module.js";
import { wordAt } from "../reply.js";

const KINDS = ["sign", "verify", "validate", "rejects", "choose"] as const;

const HASH = KINDS.length;

interface Crypto {
  hash?: (algorithm: string, data: Uint8Array, encoding: "latin1") => string;
}

/** Node's, which is several times as quick as the module's. WebCrypto's cannot answer at once. */
const { hash } =
  (
    globalThis as { process?: { getBuiltinModule?(name: string): Crypto | undefined } }
  ).process?.getBuiltinModule?.("node:crypto") ?? {};

/** Copies. An absent part is undefined. */
export type Parts = (Uint8Array | undefined)[];

/** Bytes, or a small number where there is no room for any. An answer must not throw. */
export type Answers = Partial<
  Record<(typeof KINDS)[number], (parts: Parts) => Uint8Array | number | boolean>
>;

/**
 * A table takes only WebAssembly's own functions, so one from JavaScript goes through this:
 * (module (func (export "f") (import "" "f") (param i32 i32 i32 i32 i32) (result i32)))
 */
const ADAPTER = [
  [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
  [1, 10, 1, 0x60, 5, 0x7f, 0x7f, 0x7f, 0x7f, 0x7f, 1, 0x7f],
  [2, 6, 1, 0, 1, 0x66, 0, 0],
  [7, 5, 1, 1, 0x66, 0, 0],
].flat();

const ready = new WeakSet<Module>();
let current: Answers = {};

/** A digest comes much more cheaply as text than in a buffer of its own. */
function answerHash(memory: Uint8Array, at: number, room: number): number {
  const start = wordAt(memory, at);
  const message = memory.subarray(start, start + wordAt(memory, at + 4));
  const digest = hash?.("sha256", message, "latin1") ?? "";
  for (let index = 0; index < digest.length; index++) {
    memory[room + index] = digest.charCodeAt(index);
  }
  return digest.length;
}

function answer(module: Module, given: number[]): number {
  const [kind = 0, at = 0, count = 0, room = 0, capacity = 0] = given.map((word) => word >>> 0);
  if (kind === HASH) {
    return answerHash(module.memory, at, room);
  }
  const answerer = current[KINDS[kind] ?? "rejects"];
  if (!answerer) {
    return 0;
  }
  const { memory } = module;
  const parts = Array.from({ length: count }, (_, index) => {
    const start = wordAt(memory, at + 8 * index);
    return start ? memory.slice(start, start + wordAt(memory, at + 8 * index + 4)) : undefined;
  });
  const result = answerer(parts);
  if (typeof result !== "object") {
    return Number(result);
  }
  memory.set(result.subarray(0, capacity), room);
  return Math.min(result.length, capacity);
}

/** Hosts that compile nothing at run time refuse this, so it is done only where it is of use. */
function prepare(module: Module): void {
  const { table } = module;
  if (table && !ready.has(module)) {
    const f = (...given: number[]) => answer(module, given);
    const adapter = new WebAssembly.Module(Uint8Array.from(ADAPTER));
    const index = table.grow(1);
    table.set(index, new WebAssembly.Instance(adapter, { "": { f } }).exports.f);
    module.call("js_set_asker", index);
    ready.add(module);
  }
}

/** Lets the module leave long blocks to the engine's SHA-256, where there is one to be had. */
export function offerHashing(module: Module): void {
  try {
    if (hash) {
      prepare(module);
    }
  } catch {
    // The module hashes for itself.
  }
}

/** Makes a call during which the module may ask. What has no answerer gets a no. */
export function answering<Result>(module: Module, answers: Answers, call: () => Result): Result {
  if (Object.keys(answers).length) {
    prepare(module);
  }
  const outer = current;
  current = answers;
  try {
    return call();
  } finally {
    current = outer;
  }
}
