// Blocks, CAR files and a store for them.
import { varint } from "multiformats";
import { CID } from "multiformats/cid";

import { CID_SIZE, DAG_CBOR, type Link, RAW, toCid } from "./cid.js";
import { CairnError } from "./errors.js";
import { anyModuleNow } from "./load.js";
import { bytesOf } from "./module.js";
import { decode } from "./values.js";

export type Block = [cid: CID, bytes: Uint8Array];

/** A snapshot as a Merkle DAG. */
export interface Blocks {
  readonly root: CID;
  /** Views into `car`, in its order. The list is made when it is first read. */
  readonly blocks: Block[];
  /** A CARv1 file. */
  readonly car: Uint8Array;
}

/** Gives a block's bytes, or nothing if it has none. What it gives is checked against the CID. */
export type GetBlock = (
  cid: CID,
) => Uint8Array | undefined | null | PromiseLike<Uint8Array | undefined | null>;

function sectionAt(car: Uint8Array, at: number): [start: number, end: number] {
  const [size, width] = varint.decode(car, at);
  return [at + width, at + width + size];
}

function listBlocks(car: Uint8Array): Block[] {
  const blocks: Block[] = [];
  for (let [start, end] = sectionAt(car, 0); end < car.length;) {
    [start, end] = sectionAt(car, end);
    const cid = CID.decode(car.subarray(start, start + CID_SIZE));
    blocks.push([cid, car.subarray(start + CID_SIZE, end)]);
  }
  return blocks;
}

/** @internal The module has written the file, or checked it. */
export function viewCar(car: Uint8Array): Blocks {
  const header = decode(car.subarray(...sectionAt(car, 0))) as { roots: [CID] };
  let blocks: Block[] | undefined;
  return {
    root: header.roots[0],
    get blocks() {
      return (blocks ??= listBlocks(car));
    },
    car,
  };
}

/** Reads a CARv1 file with one root, and checks every block against its CID. */
export function readCar(file: Uint8Array | ArrayBuffer): Blocks {
  const car = bytesOf(file);
  anyModuleNow().call("js_car_check", car);
  return viewCar(car);
}

/** The CID of a block. The codec is DAG-CBOR (0x71) unless it is given as raw (0x55). */
export function cidOf(bytes: Uint8Array, codec: number = DAG_CBOR): CID {
  if (codec !== DAG_CBOR && codec !== RAW) {
    throw new CairnError("argument", "the codec must be 0x71 for DAG-CBOR or 0x55 for raw");
  }
  return anyModuleNow().call("js_cid", bytesOf(bytes), codec).cid();
}

/** @internal A quicker key for a Map than the CID's usual spelling. */
export function keyOf(cid: CID): string {
  return String.fromCharCode.apply(null, cid.bytes as unknown as number[]);
}

/** Keeps each block once. It holds the bytes that it is given, and not copies. */
export class MemoryBlockStore implements Iterable<Block> {
  readonly #blocks = new Map<string, Block>();

  get size(): number {
    return this.#blocks.size;
  }

  /** It may be passed on its own as a `GetBlock`. */
  readonly get = (cid: Link): Uint8Array | undefined => this.#blocks.get(keyOf(toCid(cid)))?.[1];

  has(cid: Link): boolean {
    return this.#blocks.has(keyOf(toCid(cid)));
  }

  put(link: Link, bytes: Uint8Array): void {
    const cid = toCid(link);
    const key = keyOf(cid);
    if (!this.#blocks.has(key)) {
      this.#blocks.set(key, [cid, bytes]);
    }
  }

  putAll(source: Pick<Blocks, "blocks"> | Iterable<Block>): void {
    for (const [cid, bytes] of "blocks" in source ? source.blocks : source) {
      this.put(cid, bytes);
    }
  }

  [Symbol.iterator](): Iterator<Block> {
    return this.#blocks.values();
  }
}
