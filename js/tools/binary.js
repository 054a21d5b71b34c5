// Reads and writes the functions of a WebAssembly module that has no imports.

export const OP = {
  else: 0x05,
  br: 0x0c,
  brIf: 0x0d,
  brTable: 0x0e,
  return: 0x0f,
  call: 0x10,
  localGet: 0x20,
  localSet: 0x21,
  localTee: 0x22,
  globalGet: 0x23,
  globalSet: 0x24,
};

const SECTION = {
  custom: 0,
  type: 1,
  import: 2,
  function: 3,
  export: 7,
  start: 8,
  element: 9,
  code: 10,
};
const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const ONE_TABLE_FROM_ONE = [1, 0, 0x41, 1, 0x0b];

class Reader {
  at = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  get isDone() {
    return this.at === this.bytes.length;
  }

  byte = () => this.bytes[this.at++];
  take = (size) => this.bytes.subarray(this.at, (this.at += size));
  list = (read) => Array.from({ length: this.number() }, read);

  number = () => {
    const byte = this.byte();
    return byte < 128 ? byte : byte - 128 + 128 * this.number();
  };
}

const number = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...number(value >>> 7)]);
const list = (items) => number(items.length).concat(...items);
const isBetween = (value, least, most) => value >= least && value <= most;

/** How many numbers follow an opcode, and then how many bytes. */
function operandsOf(op, reader) {
  if (op === 0xfd) {
    const simd = reader.number();
    const hasAddress = simd <= 11 || isBetween(simd, 84, 93);
    const hasLane = isBetween(simd, 21, 34) || isBetween(simd, 84, 91);
    return [hasAddress ? 2 : 0, isBetween(simd, 12, 13) ? 16 : Number(hasLane)];
  }
  if (op === 0xfc) {
    return [[0, 0, 0, 0, 0, 0, 0, 0, 2, 1, 2, 1][reader.number()], 0];
  }
  if (op === OP.brTable) {
    return [reader.number() + 1, 0];
  }
  if (isBetween(op, 0x02, 0x04) || isBetween(op, 0x0c, 0x0d) || isBetween(op, 0x3f, 0x42)) {
    return [1, 0];
  }
  if (op === 0x11 || isBetween(op, 0x28, 0x3e)) {
    return [2, 0];
  }
  const isPlain =
    [0x00, 0x01, 0x05, 0x0b, 0x0f, 0x1a, 0x1b].includes(op) || isBetween(op, 0x45, 0xc4);
  return [isPlain ? 0 : { 0x43: 0, 0x44: 0 }[op], { 0x43: 4, 0x44: 8 }[op] ?? 0];
}

/** One that names a function, a local or a global has an `index`, and any other its `operands`. */
function readInstruction(reader) {
  const op = reader.byte();
  const start = reader.at;
  if (op === OP.call || isBetween(op, OP.localGet, OP.globalSet)) {
    return { op, index: reader.number() };
  }
  const [numbers, bytes] = operandsOf(op, reader);
  if (numbers === undefined) {
    throw new Error(`unknown opcode 0x${op.toString(16)}`);
  }
  Array.from({ length: numbers }, reader.number);
  reader.take(bytes);
  return { op, operands: [...reader.bytes.subarray(start, reader.at)] };
}

function readBody(reader) {
  const locals = reader.list(() => Array(reader.number()).fill(reader.byte())).flat();
  const code = [];
  while (!reader.isDone) {
    code.push(readInstruction(reader));
  }
  return { locals, code };
}

/** Functions keep their `index`, by which all else knows them, however they are then ordered. */
export function readModule(bytes) {
  const file = new Reader(bytes.subarray(HEADER.length));
  const sections = new Map();
  while (!file.isDone) {
    sections.set(file.byte(), file.take(file.number()));
  }
  const [types, signatures, exported, elements, code] = [
    SECTION.type,
    SECTION.function,
    SECTION.export,
    SECTION.element,
    SECTION.code,
  ].map((id) => new Reader(sections.get(id)));
  if (
    [SECTION.custom, SECTION.import, SECTION.start].some((id) => sections.has(id)) ||
    ONE_TABLE_FROM_ONE.some((byte) => byte !== elements.byte())
  ) {
    throw new Error("the module has imports, names, a start function or an unusual table");
  }
  const parameterCounts = types.list(() => {
    types.byte();
    return [types.list(types.byte), types.list(types.byte)][0].length;
  });
  const typeOf = signatures.list(signatures.number);
  return {
    sections,
    table: elements.list(elements.number),
    exports: exported.list(() => ({
      name: exported.list(exported.byte),
      kind: exported.byte(),
      index: exported.number(),
    })),
    functions: code.list((_, index) => ({
      index,
      type: typeOf[index],
      parameterCount: parameterCounts[typeOf[index]],
      ...readBody(new Reader(code.take(code.number()))),
    })),
  };
}

function writeBody({ locals, code }, placeOf) {
  const runs = [];
  for (const type of locals) {
    if (runs.at(-1)?.type !== type) {
      runs.push({ type, count: 0 });
    }
    runs.at(-1).count++;
  }
  const bytes = list(runs.map(({ type, count }) => [...number(count), type]));
  for (const { op, index, operands } of code) {
    bytes.push(op, ...(operands ?? number(op === OP.call ? placeOf[index] : index)));
  }
  return number(bytes.length).concat(bytes);
}

export function writeModule({ sections, table, exports, functions }) {
  const placeOf = [];
  functions.forEach(({ index }, place) => (placeOf[index] = place));
  const writeExport = ({ name, kind, index }) => [
    ...list(name),
    kind,
    ...number(kind ? index : placeOf[index]),
  ];
  const rewritten = {
    [SECTION.function]: list(functions.map(({ type }) => number(type))),
    [SECTION.export]: list(exports.map(writeExport)),
    [SECTION.element]: ONE_TABLE_FROM_ONE.concat(
      list(table.map((index) => number(placeOf[index]))),
    ),
    [SECTION.code]: list(functions.map((each) => writeBody(each, placeOf))),
  };
  const parts = [...sections].flatMap(([id, original]) => {
    const bytes = rewritten[id] ?? original;
    return [[id, ...number(bytes.length)], bytes];
  });
  return Buffer.concat([HEADER, ...parts].map((part) => Uint8Array.from(part)));
}
