// Reading the answer to a call, as bindings/wasm/call.c writes it.
import type { CID } from "multiformats/cid";

import { unpackCid } from "./cid.js";
import { type CairnError, ERROR_CODES, errorFor } from "./errors.js";

const ABSENT = 0xffffffff;
const ALIGNMENT = 8;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function decodeText(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function wordAt(bytes: Uint8Array, at: number): number {
  let word = 0;
  for (let place = 3; place >= 0; place--) {
    word = 256 * word + (bytes[at + place] ?? 0);
  }
  return word;
}

/** It holds copies, so nothing that it gives depends on the module's memory. */
export class Reply {
  readonly #fields: Uint8Array<ArrayBuffer>;
  #at = 0;

  constructor(
    /** The answer, where that is one string of bytes. */
    readonly output: Uint8Array<ArrayBuffer>,
    fields: Uint8Array<ArrayBuffer>,
    /** Set if the call failed. */
    readonly error?: CairnError,
  ) {
    this.#fields = fields;
  }

  number(): number {
    this.#at += 4;
    return wordAt(this.#fields, this.#at - 4);
  }

  /** A member of a C enum, as one of its names. */
  oneOf<Name>(names: readonly Name[]): Name {
    return names[this.number()] as Name;
  }

  optionalBytes(): Uint8Array<ArrayBuffer> | undefined {
    const size = this.number();
    if (size === ABSENT) {
      return undefined;
    }
    const start = Math.ceil(this.#at / ALIGNMENT) * ALIGNMENT;
    this.#at = start + size;
    return this.#fields.slice(start, start + size);
  }

  bytes(): Uint8Array<ArrayBuffer> {
    return this.optionalBytes() ?? new Uint8Array();
  }

  optionalText(): string | undefined {
    const bytes = this.optionalBytes();
    return bytes && decodeText(bytes);
  }

  text(): string {
    return this.optionalText() ?? "";
  }

  cid(): CID {
    return unpackCid(this.bytes());
  }

  /** C has all zero for none. */
  optionalCid(): CID | undefined {
    const packed = this.bytes();
    return packed[0] ? unpackCid(packed) : undefined;
  }

  cids(): CID[] {
    const cids = [];
    for (let left = this.number(); left; left--) {
      cids.push(this.cid());
    }
    return cids;
  }

  finding(): CairnError {
    const code = ERROR_CODES[this.number() - 1] ?? "script";
    const place = {
      line: this.number() || undefined,
      column: this.number() || undefined,
      file: this.text() || undefined,
      entity: this.text() || undefined,
      component: this.text() || undefined,
      member: this.text() || undefined,
    };
    return errorFor(code, this.text(), place);
  }

  /** Reads items until no field is left. */
  list<Item>(read: (reply: Reply) => Item): Item[] {
    const items = [];
    while (this.#at < this.#fields.byteLength) {
      items.push(read(this));
    }
    return items;
  }

  texts(): string[] {
    return this.list(() => this.text());
  }
}
