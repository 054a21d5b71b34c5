// Brings one branch and a server's branch of that name to the same changes.
import type { CID } from "multiformats/cid";

import { type Block, keyOf, viewCar } from "../blocks.js";
import { packCids } from "../cid.js";
import { ERROR_CODES, errorFor, FormatError } from "../errors.js";
import { type Branch, readNotes } from "../history/branch.js";
import { readEntry, type Refusal, RefusedError } from "../history/entry.js";
import { type Packs, SLICE_SIZE } from "./packs.js";
import { Message } from "./requests.js";

const MAX_IDS = 4096;
const KEPT_IDS = 16;
const PAGE_SIZE = 1 << 20;

/** How far back to look for changes that a server, not yet met, may have. */
const SAMPLE_DEPTH = 1024;

export interface Synced {
  /** The changes that were new here. */
  received: CID[];
  /** Those that the server took, or may have had. */
  sent: CID[];
  /** Those that either side did not take. */
  refused: Refusal[];
}

function unique(ids: CID[]): CID[] {
  return [...new Map(ids.map((id) => [keyOf(id), id])).values()];
}

function readRefusal(item: unknown): Refusal {
  const refusal = new Message(item);
  const given = refusal.text("code").replace("_", "");
  const code = ERROR_CODES.find((each) => each.toLowerCase() === given) ?? "state";
  return { change: refusal.cid("change"), error: errorFor(code, refusal.text("reason")) };
}

function* batchesOf(blocks: Block[]): Generator<Block[]> {
  let [batch, size] = [[] as Block[], 0];
  for (const block of blocks) {
    if (batch.length === MAX_IDS || (size && size + block[1].length > SLICE_SIZE)) {
      yield batch;
      [batch, size] = [[], 0];
    }
    batch.push(block);
    size += block[1].length;
  }
  if (batch.length) {
    yield batch;
  }
}

export class Transfer {
  /** The server has these, with all before them, or has refused them. */
  #shared: CID[] = [];
  #hasBranch = false;
  #hasMet = false;

  constructor(
    private readonly packs: Packs,
    private readonly branch: Branch,
    private readonly isShallow: boolean,
  ) {}

  #import(pack: Uint8Array, synced: Synced): void {
    try {
      const received = pack.length ? this.branch.take("js_import", [[pack]]) : [];
      synced.received = synced.received.concat(received);
    } catch (failure) {
      if (!(failure instanceof RefusedError)) {
        throw failure;
      }
      synced.refused = synced.refused.concat(failure.refused);
    }
  }

  #share(heads: CID[]): void {
    this.#shared = unique([...heads, ...this.#shared]).slice(0, heads.length + KEPT_IDS);
  }

  /** The server passes over what it does not know, so these go ever further back. */
  #landmarks(): CID[] {
    const { base, heads } = this.branch;
    if (!base) {
      return [];
    }
    const log = this.#hasMet
      ? []
      : this.branch.call("js_log", new Uint8Array(), SAMPLE_DEPTH).list(readEntry);
    const samples = log.filter((_, index) => !(index & (index + 1))).map(({ id }) => id);
    return [base, ...this.#shared, ...heads, ...samples];
  }

  async fetch(synced: Synced): Promise<void> {
    const { name: branch } = this.branch;
    for (let reached: CID[] = [], left = Infinity; left;) {
      const have = unique([...reached, ...this.#landmarks()]).slice(0, MAX_IDS);
      const shallow = (this.isShallow && !have.length) || undefined;
      const request = { branch, have, first: this.branch.first, shallow };
      const [reply, pack] = await this.packs.download("/v1/fetch", request);
      this.#import(pack, synced);
      const heads = reply.cids("heads");
      this.#shared = unique([
        ...heads.filter((id) => this.branch.find(id)),
        ...reply.cids("known"),
      ]);
      this.#hasBranch = heads.length > 0;
      this.#hasMet = true;
      const before = reached.length;
      reached = unique([...reply.cids("reached"), ...reached]);
      left = reply.number("left");
      if (left && (reached.length === before || reached.length > MAX_IDS)) {
        throw new FormatError("format", "the server says that it has more, but sends no more");
      }
    }
  }

  /** Takes what a WebSocket brought. False if a fetch is needed too. */
  hear(news: Message, synced: Synced): boolean {
    if (!news.has("pack") || !news.has("heads") || !this.branch.base) {
      return false;
    }
    this.#import(news.bytes("pack"), synced);
    const heads = news.cids("heads");
    if (this.branch.tentative.length || !heads.every((id) => this.branch.find(id))) {
      return false;
    }
    this.#share(heads);
    return true;
  }

  /** A blob that the world lacks came from elsewhere, and is not this replica's to send. */
  async #putBlobs(links: CID[]): Promise<void> {
    const blocks = unique(links).flatMap((link) => {
      const { error, output } = this.branch.session.attempt("js_blob_blocks", link);
      if (error && error.code !== "notFound") {
        throw error;
      }
      return error ? [] : viewCar(output).blocks;
    });
    for (const batch of batchesOf(blocks)) {
      const ids = batch.map(([id]) => id);
      const lacks = (await this.packs.requests.post("/v1/blocks/lacks", { ids })).list("lacks");
      const wanted = batch.filter((_, index) => lacks[index]);
      if (wanted.length) {
        await this.packs.requests.post("/v1/blocks/put", { blocks: wanted });
      }
    }
  }

  /** A fetch must have come first. */
  async push(synced: Synced): Promise<void> {
    const { name: branch, first } = this.branch;
    for (let sent: CID[] = []; first;) {
      const { heads } = this.branch;
      const page = this.branch.call(
        "js_export",
        packCids([...this.#shared, ...sent]),
        false,
        PAGE_SIZE,
      );
      const { changes, blobs, left } = readNotes(page);
      if (!changes.length && this.#hasBranch) {
        return;
      }
      await this.#putBlobs(blobs);
      const pack = changes.length ? page.output : new Uint8Array();
      const reply = await this.packs.upload(pack, {
        branch,
        first,
        heads: left ? undefined : heads,
      });
      const refused = reply.list("refused").map(readRefusal);
      const isRefused = new Set(refused.map(({ change }) => keyOf(change)));
      synced.refused = synced.refused.concat(refused);
      synced.sent = synced.sent.concat(changes.filter((id) => !isRefused.has(keyOf(id))));
      if (!left) {
        this.#share(heads);
        this.#hasBranch = true;
        return;
      }
      sent = sent.concat(changes);
    }
  }
}
