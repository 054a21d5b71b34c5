// What the editors need to know of layouts and values.
import type { Layout, Member, Value } from "../api/types";

export const isReal = (kind: string) => /^b?f\d+$/.test(kind);
export const isInteger = (kind: string) => /^(char|byte|[ui](\d+|ptr))$/.test(kind);
export const isNumber = (kind: string) => isReal(kind) || isInteger(kind);

export function entriesOf(value: Value | undefined): Record<string, Value | undefined> {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? value : {};
}

export function itemsOf(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : [];
}

/** The text of a scalar, or of an object that stands for what JSON lacks. */
export function textOf(value: Value | undefined): string {
  const scalar = typeof value === "object" ? Object.values(value ?? {})[0] : value;
  return typeof scalar === "object" || scalar === undefined ? "" : String(scalar);
}

export function areSame(a: Value | undefined, b: Value | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Throws for text that is no number of that kind. Its range is the backend's to judge. */
export function parseNumber(text: string, kind: string): Value {
  const typed = text.trim().replace(/^\+/, "");
  if (isReal(kind) && ["Infinity", "-Infinity", "NaN", "-0"].includes(typed)) return typed;
  if (isInteger(kind) && /^(-?\d+|0x[\da-f]+)$/i.test(typed)) {
    return Number.isSafeInteger(Number(typed)) ? Number(typed) : { $integer: `${BigInt(typed)}` };
  }
  if (isReal(kind) && typed && Number.isFinite(Number(typed))) return Number(typed);
  throw new Error(`“${text}” is not a ${isReal(kind) ? "number" : "whole number"}`);
}

/** The least and greatest value that a drag or a key may reach. */
export function limitsOf(kind: string, member?: Member): [number, number] {
  const bits = Math.min(53, Number(/\d+/.exec(kind)?.[0] ?? (kind.endsWith("ptr") ? 64 : 8)));
  const isSigned = kind === "char" || kind.startsWith("i");
  const [low, high] = isSigned ? [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1] : [0, 2 ** bits - 1];
  const [min, max] = isReal(kind) ? [-Infinity, Infinity] : [low, high];
  return [Number(member?.min ?? min), Number(member?.max ?? max)];
}

/** What a new element, entry or alternative starts as. */
export function freshValue(layout: Layout, member?: Member): Value {
  const { kind, members = [], element } = layout;
  const fresh = (of: Member): [string, Value] => [of.name, freshValue(of.layout, of)];
  if (layout.default !== undefined) return layout.default;
  if (isNumber(kind)) {
    const [min, max] = limitsOf(kind, member);
    return Math.max(min, Math.min(member?.nonZero ? 1 : 0, max));
  }
  switch (kind) {
    case "bool":
      return false;
    case "string":
      return member?.nonZero ? member.name : "";
    case "bytes":
      return { $bytes: "" };
    case "enum":
      return layout.constants?.[0] ?? 0;
    case "struct":
      return Object.fromEntries(members.filter((of) => of.layout.kind !== "runtime").map(fresh));
    case "union":
      return Object.fromEntries(members.slice(0, 1).map(fresh));
    case "array":
      return Array<Value>(layout.count ?? 0).fill(element ? freshValue(element, member) : null);
    default:
      return ["bitmask", "vector", "option", "map"].includes(kind) ? [] : null;
  }
}

/** A key that the map lacks, if there is an obvious one. */
export function freshKey(layout: Layout, taken: (Value | undefined)[]): Value | undefined {
  const numbers = Array.from({ length: taken.length + 1 }, (_, number) => number);
  let candidates: Value[] = layout.constants ?? [freshValue(layout)];
  if (layout.kind === "bool") candidates = [false, true];
  if (layout.kind === "string") candidates = numbers.map((number) => `key ${number + 1}`);
  if (isNumber(layout.kind)) candidates = numbers;
  const texts = new Set(taken.map((key) => JSON.stringify(key)));
  return candidates.find((key) => key !== null && !texts.has(JSON.stringify(key)));
}

export function describeRange(member?: Member): string {
  const { min, max, nonZero } = member ?? {};
  const range = min && max ? `${min} to ${max}` : min ? `≥ ${min}` : max && `≤ ${max}`;
  return [range, nonZero && "not zero"].filter(Boolean).join(", ");
}

export function describeKind(layout: Layout, member?: Member): string {
  const { kind, key, element, count } = layout;
  const inner = [key, element].flatMap((nested) => (nested ? describeKind(nested) : [])).join(", ");
  const shape = kind === "array" ? `${inner}[${count ?? 0}]` : inner ? `${kind}<${inner}>` : kind;
  const { merge, sync } = member ?? layout;
  return [shape, member?.symbol, describeRange(member), merge, sync].filter(Boolean).join(" · ");
}
