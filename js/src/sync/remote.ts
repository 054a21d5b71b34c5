// A server that `cairn serve` runs, as users hold it.
import type { CID } from "multiformats/cid";

import { type Blocks, readCar } from "../blocks.js";
import { toCid } from "../cid.js";
import type { History } from "../history/history.js";
import type { Key } from "../history/key.js";
import { checkCount, checkName } from "../module.js";
import { Connection, type ConnectOptions } from "./connection.js";
import { type OnProgress, Packs } from "./packs.js";
import { Requests } from "./requests.js";
import { type Synced, Transfer } from "./transfer.js";

export interface RemoteOptions {
  /** Milliseconds without a byte of reply, after which a request fails: 60,000. */
  timeout?: number;
  onProgress?: OnProgress;
}

/** It proves the key with each request. A history's current branch goes with its namesake there. */
export class Remote {
  readonly #open: (signal?: AbortSignal) => Packs;
  readonly #packs: Packs;

  constructor(url: string | URL, key: Key, { timeout = 60_000, onProgress }: RemoteOptions = {}) {
    checkCount(timeout, "timeout", 0x7fffffff);
    this.#open = (signal) => new Packs(new Requests(url, key, timeout, signal), onProgress);
    this.#packs = this.#open();
  }

  /** Sends each commit, brings the world the others' changes, and reconnects by itself. */
  connect(history: History, options: ConnectOptions = {}): Connection {
    const control = new AbortController();
    return new Connection(history, this.#open(control.signal), control, options);
  }

  /** Fetches once, and pushes once. After a failure, the next call resumes a large transfer. */
  async sync(history: History, { shallow = false } = {}): Promise<Synced> {
    const transfer = new Transfer(this.#packs, history.branchNamed(history.branch), shallow);
    const synced: Synced = { received: [], sent: [], refused: [] };
    await transfer.fetch(synced);
    await transfer.push(synced);
    return synced;
  }

  /** The subtrees that the key may read. Those who may not read everything get only this. */
  async snapshot(branch = "main"): Promise<Blocks> {
    const [, car] = await this.#packs.download("/v1/snapshot", { branch: checkName(branch) });
    return readCar(car);
  }

  /** A `GetBlock` for `readBlob`. Changes come without the chunks of their blobs. */
  readonly getBlock = async (cid: CID): Promise<Uint8Array | undefined> => {
    const reply = await this.#packs.requests.post("/v1/blocks/get", { ids: [toCid(cid)] });
    const [block] = reply.list("blocks");
    return block instanceof Uint8Array ? block : undefined;
  };
}
