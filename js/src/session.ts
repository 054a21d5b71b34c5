// The module's side of a world: its lifetime, and the calls that take it first.
import { CairnError } from "./errors.js";
import type { Argument, Export, Module } from "./module.js";
import type { Reply } from "./reply.js";

function free([module, handle]: [Module, number]): void {
  if (module.isUsable) {
    module.call("js_world_free", handle);
  }
}

/** For worlds that are dropped without being disposed of. Some hosts of workers have none. */
const forgotten =
  typeof FinalizationRegistry === "function" ? new FinalizationRegistry(free) : undefined;

function randomSeed(): bigint {
  return new DataView(crypto.getRandomValues(new Uint8Array(8)).buffer).getBigUint64(0) || 1n;
}

export class Session {
  #handle: number;
  #openGroups = 0;

  constructor(
    readonly module: Module,
    seed: bigint | undefined,
    memoryLimit: number,
  ) {
    this.#handle = module.call("js_world_new", seed ?? randomSeed(), memoryLimit).number();
    forgotten?.register(this, [module, this.#handle], this);
  }

  get isDisposed(): boolean {
    return !this.#handle;
  }

  get handle(): number {
    if (this.isDisposed) {
      throw new CairnError("state", "the world has been disposed of");
    }
    return this.#handle;
  }

  call(name: Export, ...given: Argument[]): Reply {
    return this.module.call(name, this.handle, ...given);
  }

  attempt(name: Export, ...given: Argument[]): Reply {
    return this.module.attempt(name, this.handle, ...given);
  }

  dispose(): void {
    if (!this.isDisposed) {
      forgotten?.unregister(this);
      free([this.module, this.#handle]);
      this.#handle = 0;
    }
  }

  startUndo(budget: number): void {
    if (this.#openGroups) {
      throw new CairnError("state", "the history cannot start again inside a group");
    }
    this.call("js_undo_start", budget);
  }

  group<Result>(label: string, edit: () => Result): Result {
    this.call("js_group_begin", label);
    this.#openGroups++;
    let hasFailed = true;
    try {
      const result = edit();
      hasFailed = false;
      return result;
    } finally {
      this.#openGroups--;
      if (!this.isDisposed) {
        this.call("js_group_end", hasFailed && !this.#openGroups);
      }
    }
  }
}
