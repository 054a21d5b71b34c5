// A loaded module, from which worlds are made.
import { CairnError } from "./errors.js";
import { CORE, loadModule, type ModuleSource } from "./load.js";
import { checkCount, type Module } from "./module.js";
import { Session } from "./session.js";
import { World } from "./world.js";

export interface WorldOptions {
  /**
   * The first half of each id that `create` hands out, from 1 to 2^64 - 1. Random by default. Worlds
   * whose entities may ever meet need different seeds, unless they run in lockstep.
   */
  seed?: bigint | number;
  /** Bytes. A call that would take the world past this throws an OutOfMemoryError. */
  memoryLimit?: number;
}

const NO_LIMIT = 0xffffffff;

function checkSeed(given: bigint | number): bigint {
  const seed = typeof given === "bigint" || Number.isInteger(given) ? BigInt(given) : 0n;
  if (seed < 1n || seed >= 1n << 64n) {
    throw new CairnError("argument", "the seed must be a whole number from 1 to 2^64 - 1");
  }
  return seed;
}

/** One instance of the module. Its worlds are independent, and share its memory. */
export class Cairn {
  readonly #module: Module;

  /** @internal */
  protected constructor(module: Module) {
    this.#module = module;
  }

  /** Loads the bundled `cairn.wasm`, or the one that is given. */
  static async load(source?: ModuleSource | Promise<ModuleSource>): Promise<Cairn> {
    return new Cairn(await loadModule(CORE, source));
  }

  /** The bytes that the instance has taken from the host. It reuses them, and never shrinks. */
  get memorySize(): number {
    return this.#module.memorySize;
  }

  world({ seed, memoryLimit = NO_LIMIT }: WorldOptions = {}): World {
    const limit = checkCount(Math.min(memoryLimit, NO_LIMIT), "memoryLimit");
    return new World(new Session(this.#module, seed === undefined ? seed : checkSeed(seed), limit));
  }
}
