// Between JavaScript values and DAG-CBOR. No other file names the codec.
import * as cbor from "@ipld/dag-cbor";
import { CID } from "multiformats/cid";

import { CairnError, FormatError } from "./errors.js";
import type { Value } from "./format.js";

/** A value as `set` takes it: any `Value`, or with any number, typed arrays and Maps in it. */
export type Input =
  | Value
  | ArrayBuffer
  | ArrayBufferView
  | readonly Input[]
  | ReadonlyMap<Input, Input>
  | { readonly [member: string]: Input };

const MAX_DEPTH = 128;

export function decode(bytes: Uint8Array): unknown {
  return cbor.decode(bytes);
}

export function encode(value: unknown): Uint8Array {
  try {
    return cbor.encode(value);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new FormatError("format", `DAG-CBOR cannot hold the value: ${reason}`, {}, { cause });
  }
}

function plain(value: unknown, depth: number): unknown {
  if (typeof value === "number") {
    return Object.is(value, -0) ? "-0" : Number.isFinite(value) ? value : String(value);
  }
  if (typeof value !== "object" || !value || value instanceof Uint8Array || CID.asCID(value)) {
    return value;
  }
  if (depth === MAX_DEPTH) {
    throw new CairnError("limit", `the value is nested more than ${MAX_DEPTH} deep`);
  }
  if (value instanceof ArrayBuffer || value instanceof DataView) {
    return value;
  }
  if (Symbol.iterator in value) {
    return Array.from(value as Iterable<unknown>, (item) => plain(item, depth + 1));
  }
  return new Map(Object.entries(value).map(([key, item]) => [key, plain(item, depth + 1)]));
}

export function encodeInput(value: Input): Uint8Array {
  return encode(plain(value, 0));
}
