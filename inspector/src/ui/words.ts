// How numbers, ids and parts are spelled.
import type { PartName } from "../api/types";

export function count(number: number, one: string, many = `${one}s`): string {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

export function bytes(size: number): string {
  const power = Math.min(3, Math.floor(Math.log2(size || 1) / 10));
  const scaled = size / 1024 ** power;
  const unit = ["B", "KiB", "MiB", "GiB"][power] ?? "";
  return `${scaled.toFixed(power && scaled < 100 ? 1 : 0)} ${unit}`;
}

/** Every CID starts alike, so its end is what tells it from others. */
export function shortCid(cid: string): string {
  return `${cid.slice(0, 4)}…${cid.slice(-7)}`;
}

export function shortPath(path: string): string {
  return path.replace(/(?<=^|\.)#([0-9a-f]{4})[0-9a-f]{22}([0-9a-f]{6})(?=$|\.)/g, "#$1…$2");
}

/** Without the namespace that a script need not write. */
export function plainName(path: string): string {
  return shortPath(path.replace(/^flecs\.(core|meta)\./, ""));
}

export function partName({ component, target }: PartName): string {
  return target ? `(${plainName(component)}, ${plainName(target)})` : plainName(component);
}
