// Bringing blocks from a getter to the module, which can call nothing.
//
// The module works from a shelf of blocks, and fails at the first that it lacks. That one is then
// fetched and the call made again. Fetching ahead only saves such rounds: no result depends on it.
import type { CID } from "multiformats/cid";

import { type GetBlock, keyOf } from "./blocks.js";
import { isCid } from "./cid.js";
import { anyModule } from "./load.js";
import { type Argument, bytesOf, type Export, type Module } from "./module.js";
import type { Reply } from "./reply.js";
import { decode } from "./values.js";

/** How many calls of a getter may be waiting at once. */
const CONCURRENCY = 32;

/** After so many rounds the trees of definitions are fetched whole, and then everything. */
const ROUNDS_FOR_DEFINITIONS = 32;
const ROUNDS_FOR_EVERYTHING = 256;

interface Found {
  readonly cid: CID;
  readonly key: string;
  readonly side: number;
  readonly parent?: Found;
}

function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value];
}

function fieldsOf(value: unknown): Partial<Record<string, unknown>> {
  return typeof value === "object" && value ? value : {};
}

/** The links of the DAG's own structure. Those in values, which lead to blobs, are left out. */
function linksBelow(block: unknown): CID[] {
  if (Array.isArray(block)) {
    return block.filter(isCid);
  }
  const { children, order, definitions, outside, l, e } = fieldsOf(block);
  const entries = itemsOf(e).flatMap((entry) => [fieldsOf(entry).t, fieldsOf(entry).v]);
  return [...itemsOf(children).flat(), order, definitions, outside, l, ...entries].filter(isCid);
}

function layoutsIn(block: unknown): CID[] {
  const { layout, components, pairs } = fieldsOf(block);
  return [
    layout,
    ...itemsOf(components).map((component) => itemsOf(component)[0]),
    ...itemsOf(pairs).map((pair) => itemsOf(pair)[2]),
  ].filter(isCid);
}

export class Shelf {
  /** What the getter gave. It is asked for each block once. */
  readonly #fetched = new Map<string, Uint8Array | undefined>();
  readonly #failures = new Map<string, unknown>();

  private constructor(
    private readonly module: Module,
    private readonly handle: number,
    private readonly getBlock: GetBlock,
  ) {}

  static async use<Result>(
    getBlock: GetBlock,
    work: (shelf: Shelf) => Promise<Result>,
  ): Promise<Result> {
    const module = await anyModule();
    const handle = module.call("js_shelf_new").number();
    try {
      return await work(new Shelf(module, handle, getBlock));
    } finally {
      module.call("js_shelf_free", handle);
    }
  }

  /** A getter's failure counts only once the module needs that block. */
  async fetch(cids: readonly CID[]): Promise<void> {
    const waiting = cids.values();
    const work = async () => {
      for (const cid of waiting) {
        const key = keyOf(cid);
        if (this.#fetched.has(key)) {
          continue;
        }
        this.#fetched.set(key, undefined);
        try {
          const bytes = await this.getBlock(cid);
          if (bytes) {
            this.module.call("js_shelf_put", this.handle, cid, bytesOf(bytes));
            this.#fetched.set(key, bytes);
          }
        } catch (failure) {
          this.#failures.set(key, failure);
        }
      }
    };
    await Promise.all(Array.from({ length: Math.min(CONCURRENCY, cids.length) }, work));
  }

  /** Undefined if it is missing or malformed, which the module will say if it matters. */
  decoded(cid: CID): unknown {
    const bytes = this.#fetched.get(keyOf(cid));
    try {
      return bytes && decode(bytes);
    } catch {
      return undefined;
    }
  }

  /** Goes down both sides a level at a time, and stops wherever they meet. */
  async #fetchBelow(...sides: [CID[], CID[]]): Promise<void> {
    const seen = sides.map(() => new Set<string>());
    const discover = (cids: CID[], side: number, parent?: Found): Found[] =>
      cids.flatMap((cid) => {
        const key = keyOf(cid);
        const isNew = !seen[side]?.has(key);
        seen[side]?.add(key);
        return isNew ? [{ cid, key, side, ...(parent && { parent }) }] : [];
      });
    const isShared = (found: Found | undefined): boolean => {
      while (found && !seen[1 - found.side]?.has(found.key)) {
        found = found.parent;
      }
      return found !== undefined;
    };
    const layouts: CID[][] = [];
    for (let level = sides.flatMap((cids, side) => discover(cids, side)); level.length;) {
      const differing = level.filter((found) => !isShared(found));
      await this.fetch(differing.map((found) => found.cid));
      level = differing.flatMap((found) => {
        const block = this.decoded(found.cid);
        layouts.push(layoutsIn(block));
        return discover(linksBelow(block), found.side, found);
      });
    }
    await this.fetch(layouts.flat());
  }

  /** Makes a call that takes the shelf first, as often as it needs to. */
  async call(
    name: Export,
    given: Argument[],
    onRound?: (round: number) => Promise<void>,
  ): Promise<Reply> {
    for (let round = 1; ; round++) {
      const reply = this.module.attempt(name, this.handle, ...given);
      if (!reply.error) {
        return reply;
      }
      const missing = reply.error.code === "notFound" ? this.#takeMissing() : undefined;
      if (missing && this.#failures.has(keyOf(missing))) {
        throw this.#failures.get(keyOf(missing));
      }
      if (!missing || this.#fetched.has(keyOf(missing))) {
        throw reply.error;
      }
      await this.fetch([missing]);
      await onRound?.(round);
    }
  }

  #takeMissing(): CID | undefined {
    return this.module.call("js_shelf_missing", this.handle).list((reply) => reply.cid())[0];
  }

  /** Makes a call on two roots, which reads mostly the blocks that they do not share. */
  async compare(name: Export, before: CID, after: CID, ...rest: Argument[]): Promise<Reply> {
    await this.#fetchBelow([before], [after]);
    return this.call(name, [before, after, ...rest], async (round) => {
      if (round === ROUNDS_FOR_DEFINITIONS) {
        const roots = [before, after].map((root) => fieldsOf(this.decoded(root)));
        const trees = roots.flatMap((root) => [root.definitions, root.outside]);
        await this.#fetchBelow(trees.filter(isCid), []);
      } else if (round === ROUNDS_FOR_EVERYTHING) {
        await this.#fetchBelow([before, after], []);
      }
    });
  }
}
