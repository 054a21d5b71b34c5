// Between the CIDs of multiformats and those of the C library: a codec's byte, then the digest.
import { CID } from "multiformats/cid";
import { Digest } from "multiformats/hashes/digest";

import { FormatError } from "./errors.js";

export const DAG_CBOR = 0x71;
export const RAW = 0x55;

const SHA_256 = 0x12;
const DIGEST_SIZE = 32;

/** The bytes of a CID that Cairn writes: version, codec, hash function, size and digest. */
export const CID_SIZE = 4 + DIGEST_SIZE;

const PACKED_SIZE = 1 + DIGEST_SIZE;

/** A CID, or its usual spelling. */
export type Link = CID | string;

export function isCid(value: unknown): value is CID {
  return value instanceof CID;
}

function parse(link: Link): CID | null {
  try {
    return typeof link === "string" ? CID.parse(link) : CID.asCID(link);
  } catch {
    return null;
  }
}

export function toCid(link: Link): CID {
  const cid = parse(link);
  const hash = cid?.multihash;
  if (
    cid?.version !== 1 ||
    (cid.code !== DAG_CBOR && cid.code !== RAW) ||
    hash?.code !== SHA_256 ||
    hash.size !== DIGEST_SIZE
  ) {
    throw new FormatError("format", `'${String(link)}' is not a CID that Cairn writes`);
  }
  return cid;
}

/** End to end, as an array in C. */
export function packCids(cids: readonly CID[]): Uint8Array {
  const packed = new Uint8Array(cids.length * PACKED_SIZE);
  cids.forEach((cid, index) => {
    packed[index * PACKED_SIZE] = cid.code;
    packed.set(cid.multihash.digest, index * PACKED_SIZE + 1);
  });
  return packed;
}

/** A CID needs its bytes in an ArrayBuffer, and those are slow to make, so several share one. */
const CIDS_PER_BUFFER = 16;
let shared = new ArrayBuffer(0);
let sharedUsed = 0;

export function unpackCid(packed: Uint8Array): CID {
  if (sharedUsed >= shared.byteLength) {
    shared = new ArrayBuffer(CIDS_PER_BUFFER * CID_SIZE);
    sharedUsed = 0;
  }
  const last = (size: number) => new Uint8Array(shared, sharedUsed - size, size);
  sharedUsed += CID_SIZE;
  const codec = packed[0] ?? 0;
  const bytes = last(CID_SIZE);
  bytes.set(packed, CID_SIZE - PACKED_SIZE);
  bytes.set([1, codec, SHA_256, DIGEST_SIZE]);
  const digest = new Digest(SHA_256, DIGEST_SIZE, last(DIGEST_SIZE), last(2 + DIGEST_SIZE));
  return new CID(1, codec, digest, bytes);
}
