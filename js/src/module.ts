// Calling the exports of one instance of the module.
import { CID } from "multiformats/cid";

import { packCids } from "./cid.js";
import { CairnError, errorFor } from "./errors.js";
import { Reply, wordAt } from "./reply.js";

/** Text and CIDs become a pointer, bytes a pointer and a size, and undefined a null pointer. */
export type Argument = number | bigint | boolean | undefined | string | CID | Uint8Array;

export type Export = `js_${string}`;

type Exports = Record<Export, (...values: (number | bigint)[]) => number> & {
  memory: WebAssembly.Memory;
  __indirect_function_table?: WebAssembly.Table;
  js_begin(size: number): number;
  js_answer(status: number): number;
  js_end(): void;
};

const ALIGNMENT = 8;
const MAX_SIZE = 0xffffffff;

const encoder = new TextEncoder();

/** For contents, which a caller may give as text or as the bytes of a file. */
export function bytesOf(contents: string | ArrayBuffer | ArrayBufferView): Uint8Array {
  if (typeof contents === "string") {
    return encoder.encode(contents);
  }
  if (ArrayBuffer.isView(contents)) {
    return new Uint8Array(contents.buffer, contents.byteOffset, contents.byteLength);
  }
  if (Object.prototype.toString.call(contents) !== "[object ArrayBuffer]") {
    throw new CairnError("argument", "expected text or bytes");
  }
  return new Uint8Array(contents);
}

/** Refuses what untyped callers may pass, since the module would take a number for a pointer. */
export function checkName(name: unknown): string {
  if (typeof name !== "string" || name.includes("\0")) {
    throw new CairnError("argument", "a name or a path must be a string without NUL");
  }
  return name;
}

export function checkOptionalName(name: unknown): string | undefined {
  return name === undefined || name === null ? undefined : checkName(name);
}

/** A terminator follows each. */
export function joinNames(names: readonly unknown[]): Uint8Array {
  return encoder.encode(names.map((name) => `${checkName(name)}\0`).join(""));
}

export function checkCount(count: number, name: string, most = MAX_SIZE): number {
  if (!Number.isInteger(count) || count < 0 || count > most) {
    throw new CairnError("argument", `${name} must be a whole number from 0 to ${most}`);
  }
  return count;
}

/** The number of a C enum's member, from one of its names. */
export function numberOf<Name extends string>(name: Name, names: readonly Name[]): number {
  if (!names.includes(name)) {
    throw new CairnError("argument", `'${name}' is not one of ${names.join(", ")}`);
  }
  return names.indexOf(name);
}

/** The same few names are passed again and again, and encoding one costs more than most calls. */
const spellings = new Map<string, Uint8Array>();
const MAX_SPELLINGS = 256;
const LONGEST_SPELLING = 64;

function spell(text: string): Uint8Array {
  const bytes = encoder.encode(`${text}\0`);
  if (spellings.size === MAX_SPELLINGS) {
    spellings.clear();
  }
  if (bytes.length <= LONGEST_SPELLING) {
    spellings.set(text, bytes);
  }
  return bytes;
}

/**
 * Text is encoded here, and not straight into the memory. That would need its length, which Node 20's
 * optimiser reads before it has checked that the argument is a string, and crashes.
 */
function contentsOf(argument: Argument): Uint8Array | undefined {
  if (typeof argument === "string") {
    return spellings.get(argument) ?? spell(argument);
  }
  if (argument instanceof CID) {
    return packCids([argument]);
  }
  return typeof argument === "object" ? argument : undefined;
}

function roomFor(contents: Uint8Array | undefined): number {
  return Math.ceil((contents?.length ?? 0) / ALIGNMENT) * ALIGNMENT;
}

export class Module {
  readonly #exports: Exports;
  #fault: CairnError | undefined;
  #isBusy = false;
  #view = new Uint8Array();

  constructor(instance: WebAssembly.Instance) {
    this.#exports = instance.exports as Exports;
  }

  get memorySize(): number {
    return this.memory.byteLength;
  }

  /** It lasts until the next call, since growing the memory empties every view of it. */
  get memory(): Uint8Array<ArrayBuffer> {
    return this.#view.length
      ? this.#view
      : (this.#view = new Uint8Array(this.#exports.memory.buffer));
  }

  /** Only the build with history has one. */
  get table(): WebAssembly.Table | undefined {
    return this.#exports.__indirect_function_table;
  }

  get isUsable(): boolean {
    return !this.#fault;
  }

  call(name: Export, ...given: Argument[]): Reply {
    const reply = this.attempt(name, ...given);
    if (reply.error) {
      throw reply.error;
    }
    return reply;
  }

  /** Gives a failure in the reply, beside what the call had said by then. */
  attempt(name: Export, ...given: Argument[]): Reply {
    if (this.#fault) {
      throw this.#fault;
    }
    if (this.#isBusy) {
      throw new CairnError("state", "a validator or a chooser may not call into Cairn");
    }
    this.#isBusy = true;
    try {
      return this.#answer(this.#enter(name, this.#pass(given)));
    } finally {
      this.#isBusy = false;
      if (this.isUsable) {
        this.#exports.js_end();
      }
    }
  }

  #pass(given: Argument[]): (number | bigint)[] {
    const contents = given.map(contentsOf);
    const size = contents.reduce((sum, bytes) => sum + roomFor(bytes), 0);
    let at = size <= MAX_SIZE ? this.#exports.js_begin(size) >>> 0 : 0;
    if (!at) {
      throw errorFor("memory", "out of memory");
    }
    const { memory } = this;
    const values: (number | bigint)[] = [];
    given.forEach((argument, index) => {
      const bytes = contents[index];
      if (!bytes) {
        values.push(typeof argument === "bigint" ? argument : Number(argument ?? 0));
        return;
      }
      memory.set(bytes, at);
      values.push(at);
      if (bytes === argument) {
        values.push(bytes.length);
      }
      at += roomFor(bytes);
    });
    return values;
  }

  /** A call that the engine cuts short may have left any world half changed. */
  #enter(name: Export, values: (number | bigint)[]): number {
    try {
      return (this.#exports[name] as Exports[Export])(...values);
    } catch (cause) {
      const reason = `the engine stopped the module, so load it again (${String(cause)})`;
      this.#fault = new CairnError("state", reason, {}, { cause });
      throw this.#fault;
    }
  }

  #answer(status: number): Reply {
    const at = this.#exports.js_answer(status) >>> 0;
    const { memory } = this;
    const copy = (offset: number) => {
      const start = wordAt(memory, at + offset);
      return memory.slice(start, start + wordAt(memory, at + offset + 4));
    };
    if (wordAt(memory, at) === 0) {
      return new Reply(copy(4), copy(12));
    }
    const nothing = new Uint8Array();
    return new Reply(nothing, copy(12), new Reply(nothing, copy(20)).finding());
  }
}
