// What differs between two roots.
import type { GetBlock } from "./blocks.js";
import { type Link, toCid } from "./cid.js";
import type { Id } from "./format.js";
import type { Reply } from "./reply.js";
import { Shelf } from "./shelf.js";

const KINDS = ["added", "removed", "changed", "moved", "renamed", "reordered"] as const;

export type ChangeKind = (typeof KINDS)[number];

export interface Change {
  /** Where the entity is now, or where it was if it is removed. */
  path: string;
  kind: ChangeKind;
  /** Only if it was moved or renamed. */
  oldPath?: string;
}

export interface FieldChange {
  /** Such as `Position` or `(Likes,bob)`. */
  part: string;
  /** Such as `route[2].x`. Empty for the whole part. */
  member: string;
  /** JSON text, which keeps 64-bit integers exact. Undefined on the side that lacks it. */
  before: string | undefined;
  after: string | undefined;
}

export interface DetailedChange extends Change {
  id: Id;
  fields: FieldChange[];
}

export interface DiffOptions {
  /** Gives each change its `id` and `fields`. */
  details?: boolean;
  /** Spells references to unchanged entities as paths, not ids. It may read the whole snapshot. */
  findAllPaths?: boolean;
}

/** @internal */
export function readChange(reply: Reply): DetailedChange {
  const kind = reply.oneOf(KINDS);
  const id = reply.bytes();
  const path = reply.text();
  const oldPath = reply.optionalText();
  const fields = Array.from({ length: reply.number() }, () => ({
    part: reply.text(),
    member: reply.text(),
    before: reply.optionalText(),
    after: reply.optionalText(),
  }));
  return { path, kind, ...(oldPath !== undefined && { oldPath }), id, fields };
}

/** The entities that differ, in the order of their paths. Equal subtrees are not fetched. */
export function diff(
  before: Link,
  after: Link,
  getBlock: GetBlock,
  options: DiffOptions & { details: true },
): Promise<DetailedChange[]>;
export function diff(
  before: Link,
  after: Link,
  getBlock: GetBlock,
  options?: DiffOptions,
): Promise<Change[]>;
export async function diff(
  before: Link,
  after: Link,
  getBlock: GetBlock,
  { details = false, findAllPaths = false }: DiffOptions = {},
): Promise<Change[]> {
  const reply = await Shelf.use(getBlock, (shelf) =>
    shelf.compare("js_diff", toCid(before), toCid(after), findAllPaths),
  );
  const changes = reply.list(readChange);
  return details
    ? changes
    : changes.map(({ path, kind, oldPath }) => ({ path, kind, ...(oldPath && { oldPath }) }));
}
