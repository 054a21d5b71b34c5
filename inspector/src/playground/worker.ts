// The other side of bindings/wasm/playground.c.
import moduleUrl from "playground.wasm?url";

import type { Request, Response } from "./backend";
import { sampleHistory } from "./sample";

interface Exports {
  memory: WebAssembly.Memory;
  playground_room(size: number): number;
  playground_open(seed: bigint): number;
  playground_commit(code: number, message: number, back: number, time: bigint): number;
  playground_start(name: number, code: number): number;
  playground_ask(route: number, body: number, time: bigint): number;
  playground_answer(): number;
}

const HOUR = 3_600_000;

function pass(module: Exports, text: string): number {
  const bytes = new TextEncoder().encode(text);
  const at = module.playground_room(bytes.length) >>> 0;
  if (!at) throw new Error("out of memory");
  new Uint8Array(module.memory.buffer).set(bytes, at);
  return at;
}

async function start(): Promise<Exports> {
  const { instance } = await WebAssembly.instantiate(await (await fetch(moduleUrl)).arrayBuffer());
  const module = instance.exports as unknown as Exports;
  const [seed = 0n] = crypto.getRandomValues(new BigUint64Array(1));
  const isReady =
    module.playground_open(seed | 1n) &&
    sampleHistory.every(({ code, message, back }, index) => {
      const time = BigInt(Date.now() - (sampleHistory.length - index) * 7 * HOUR);
      return module.playground_commit(pass(module, code), pass(module, message), back, time);
    }) &&
    module.playground_start(
      pass(module, "harbour.flecs"),
      pass(module, sampleHistory.at(-1)?.code ?? ""),
    );
  if (!isReady) throw new Error("the sample world could not be made");
  return module;
}

function answer(module: Exports, { route, body }: Request): Response {
  const status = module.playground_ask(pass(module, route), pass(module, body), BigInt(Date.now()));
  const { buffer } = module.memory;
  const [at = 0, size = 0] = new Uint32Array(buffer, module.playground_answer(), 2);
  return { status, json: new TextDecoder().decode(new Uint8Array(buffer, at, size)) };
}

const started = start();

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  void started
    .then((module) => answer(module, data))
    .catch((thrown: unknown) => ({ status: 500, json: String(thrown) }))
    .then((response) => postMessage(response));
});
