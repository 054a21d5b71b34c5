// Packs to and from a server, in slices where they are large.
import type { CID } from "multiformats/cid";

import { cidOf } from "../blocks.js";
import { RAW } from "../cid.js";
import { CairnError, FormatError } from "../errors.js";
import type { Message, Requests } from "./requests.js";

export const SLICE_SIZE = 2 << 20;
const MAX_PACK_SIZE = 1 << 30;

/** How often a transfer may go back, because the pack or the server changed under it. */
const MAX_RESTARTS = 8;

/** Is told how many bytes of a large pack have travelled. */
export type OnProgress = (done: number, size: number) => void;

interface Partly {
  of: CID;
  bytes: Uint8Array;
  offset: number;
}

function countRestart(count: number): number {
  if (count === MAX_RESTARTS) {
    throw new CairnError("io", "the transfer keeps starting again");
  }
  return count + 1;
}

export class Packs {
  /** It outlives a failure, so that the next download resumes. */
  #partly: Partly | undefined;

  constructor(
    readonly requests: Requests,
    private readonly onProgress?: OnProgress,
  ) {}

  /** Adds a slice to those before it. */
  #join(part: Message, slice: Uint8Array): Partly {
    const [of, size, offset] = [part.cid("of"), part.number("size"), part.number("offset")];
    if (size > MAX_PACK_SIZE) {
      throw new CairnError("limit", "the server's pack is larger than 1 GiB");
    }
    const partly = offset ? this.#partly : { of, bytes: new Uint8Array(size), offset };
    this.#partly = undefined;
    const fits = slice.length > 0 && offset + slice.length <= (partly?.bytes.length ?? 0);
    if (!partly?.of.equals(of) || partly.offset !== offset || !fits) {
      throw new FormatError("format", "the server's slices do not make a pack");
    }
    partly.bytes.set(slice, offset);
    partly.offset += slice.length;
    this.onProgress?.(partly.offset, partly.bytes.length);
    return partly;
  }

  /** Gives the last reply, and the whole pack. */
  async download(route: string, fields: Record<string, unknown>): Promise<[Message, Uint8Array]> {
    for (let restarts = 0; ;) {
      const resume = this.#partly && { of: this.#partly.of, offset: this.#partly.offset };
      const reply = await this.requests.post(route, { ...fields, resume });
      if (!reply.has("part")) {
        this.#partly = undefined;
        return [reply, reply.bytes("pack")];
      }
      restarts = resume && !reply.map("part").number("offset") ? countRestart(restarts) : restarts;
      const partly = this.#join(reply.map("part"), reply.bytes("pack"));
      if (partly.offset < partly.bytes.length) {
        this.#partly = partly;
      } else if (cidOf(partly.bytes, RAW).equals(partly.of)) {
        return [reply, partly.bytes];
      } else {
        throw new FormatError("damaged", "the server's pack does not match its hash");
      }
    }
  }

  /** A large pack starts with an empty slice, which asks how much the server has already. */
  async upload(pack: Uint8Array, fields: Record<string, unknown>): Promise<Message> {
    if (pack.length <= SLICE_SIZE) {
      return this.requests.post("/v1/push", { ...fields, pack });
    }
    const whole = { of: cidOf(pack, RAW), size: pack.length };
    for (let [offset, end, restarts] = [0, 0, 0]; ; end = offset + SLICE_SIZE) {
      const slice = { pack: pack.subarray(offset, end), part: { ...whole, offset } };
      const reply = await this.requests.post("/v1/push", { ...fields, ...slice });
      if (!reply.has("received")) {
        return reply;
      }
      restarts = end && reply.number("received") <= offset ? countRestart(restarts) : restarts;
      offset = reply.number("received");
      this.onProgress?.(offset, pack.length);
    }
  }
}
