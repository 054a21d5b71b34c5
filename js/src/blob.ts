// Reading a blob through a block getter.
import type { CID } from "multiformats/cid";

import type { GetBlock } from "./blocks.js";
import { isCid, type Link, toCid } from "./cid.js";
import { checkCount } from "./module.js";
import { Shelf } from "./shelf.js";

export interface BlobRange {
  offset?: number;
  /** By default, all that follow. */
  size?: number;
}

function chunksWithin(list: unknown, start: number, end: number): CID[] {
  let at = 0;
  return (Array.isArray(list) ? list : []).flatMap((entry: unknown) => {
    const [size, chunk] = (Array.isArray(entry) ? entry : []) as unknown[];
    const begins = at;
    at += Number(size);
    return isCid(chunk) && begins < end && at > start ? [chunk] : [];
  });
}

/** Fetches the chunks that the range needs, and no others. A null link is the empty blob. */
export async function readBlob(
  link: Link | null,
  getBlock: GetBlock,
  { offset = 0, size = Number.MAX_SAFE_INTEGER }: BlobRange = {},
): Promise<Uint8Array> {
  checkCount(offset, "offset", Number.MAX_SAFE_INTEGER);
  checkCount(size, "size", Number.MAX_SAFE_INTEGER);
  if (link === null) {
    return new Uint8Array();
  }
  const cid = toCid(link);
  return Shelf.use(getBlock, async (shelf) => {
    await shelf.fetch([cid]);
    await shelf.fetch(chunksWithin(shelf.decoded(cid), offset, offset + size));
    return (await shelf.call("js_blob_read", [cid, BigInt(offset), BigInt(size)])).output;
  });
}
