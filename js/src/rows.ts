// The numbers of many entities at once, as typed arrays.
import { CairnError } from "./errors.js";
import { bytesOf, checkName, joinNames } from "./module.js";
import type { Reply } from "./reply.js";
import type { Session } from "./session.js";

export type Column =
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Float32Array
  | Float64Array;

interface ColumnClass {
  new (buffer: ArrayBuffer): Column;
  readonly name: string;
}

/** By `cairn_kind`. Sixteen-bit floats are given as their bits. */
const CLASSES: readonly ColumnClass[] = [
  ...[Uint8Array, Uint8Array, Int8Array, Uint8Array],
  ...[Uint8Array, Uint16Array, Uint32Array, BigUint64Array, BigUint64Array],
  ...[Int8Array, Int16Array, Int32Array, BigInt64Array, BigInt64Array],
  ...[Uint16Array, Uint16Array, Float32Array, Float64Array],
];

const HANDLE_SIZE = 8;

function namesOf(component: string, member: string | undefined): Uint8Array {
  return joinNames([component, ...(member === undefined ? [] : checkName(member).split("."))]);
}

/** A fixed list of entities. Every column of it has them in the same order. */
export class Rows {
  readonly #session: Session;
  readonly #handles: Uint8Array;

  /** @internal */
  constructor(session: Session, handles: Uint8Array) {
    this.#session = session;
    this.#handles = handles;
  }

  get length(): number {
    return this.#handles.length / HANDLE_SIZE;
  }

  paths(): string[] {
    return this.#session.call("js_row_paths", this.#handles).texts();
  }

  #read(names: Uint8Array, handles: Uint8Array): [ColumnClass, rowSize: number, Reply] {
    const reply = this.#session.call("js_column_read", names, handles);
    return [reply.oneOf(CLASSES), reply.number(), reply];
  }

  /**
   * A copy of a component's numbers, or of those of a member such as `size.x`. They must all be of
   * one kind. Where a row has several they follow each other: x, y, z, x, y, z.
   */
  column(component: string, member?: string): Column {
    const [Class, , reply] = this.#read(namesOf(component, member), this.#handles);
    return new Class(reply.bytes().buffer);
  }

  /** Writes an array of the class and length that `column` gives. Rules are checked on saving. */
  setColumn(component: string, values: Column, member?: string): void {
    const names = namesOf(component, member);
    const [Class, rowSize] = this.#read(names, new Uint8Array());
    const size = rowSize * this.length;
    if (!(values instanceof Class) || values.byteLength !== size) {
      const length = size / new Class(new ArrayBuffer(0)).BYTES_PER_ELEMENT;
      const reason = `expected a ${Class.name} of length ${length}`;
      throw new CairnError("argument", reason, { component, member });
    }
    this.#session.call("js_column_write", names, this.#handles, bytesOf(values));
  }
}
