// A world, as users hold it.
import type { CID } from "multiformats/cid";

import { type Blocks, viewCar } from "./blocks.js";
import { type Link, toCid } from "./cid.js";
import { CairnError } from "./errors.js";
import type { Document, Ephemeral, Id, Value } from "./format.js";
import {
  type Dropped,
  type Migrations,
  readTypeChanges,
  type TypeChange,
  withMigrations,
} from "./migration.js";
import {
  type Argument,
  bytesOf,
  checkCount,
  checkName,
  checkOptionalName,
  type Export,
  joinNames,
  numberOf,
} from "./module.js";
import { type PatchConflict, ConflictError, type Patch, readConflict } from "./patch.js";
import { decodeText, type Reply } from "./reply.js";
import { Rows } from "./rows.js";
import { type Code, type RunOptions, runScript } from "./script.js";
import type { Session } from "./session.js";
import { decode, encode, encodeInput, type Input } from "./values.js";

// The name that compilers look for when they rewrite `using` for an engine that lacks it.
(Symbol as { dispose?: symbol }).dispose ??= Symbol.for("Symbol.dispose");

/** The path of a tag or component, or the paths of a pair's relationship and target. */
export type PartPath = string | readonly [relationship: string, target: string];

/** Paths, each with all that is below it, or the entities that own a tag, or those that are both. */
export type Selection = readonly string[] | { roots?: readonly string[]; tag?: string };

export interface SaveOptions {
  /** Is told of each value that breaks a logical rule, which would otherwise fail the call. */
  onBrokenRule?: (finding: CairnError) => void;
}

const MODES = ["beside", "inPlace", "freshIds"] as const;

export interface RestoreOptions extends SaveOptions {
  /**
   * "beside", the default, adds the entities and refuses any that the world has. "inPlace" makes
   * the selection what was saved. "freshIds" adds a copy.
   */
  mode?: (typeof MODES)[number];
  /** For "inPlace": what the snapshot replaces. By default, everything. */
  selection?: Selection;
  /** For "freshIds": where the copy goes. */
  parent?: string;
  /** Converts values to the world's types. Text is the rules. */
  migrations?: Migrations | string;
}

export interface Restored {
  /** For "freshIds": the paths of the copy's top entities. */
  copies: string[];
  dropped: Dropped[];
}

const FORMS = ["car", "document"] as const;
const NOTES = ["brokenRule", "copy", "dropped"] as const;

/** No content has this tag. */
const NOTHING = "sync.Local";

/** @internal */
export function selected(selection: Selection | null | undefined): Argument[] {
  const given = typeof selection === "string" ? [selection] : (selection ?? {});
  const { roots, tag } = Symbol.iterator in given ? { roots: [...given], tag: undefined } : given;
  return [joinNames(roots ?? []), roots?.length === 0 ? NOTHING : checkOptionalName(tag)];
}

/** @internal */
export function split(part: PartPath): [string, string | undefined] {
  return typeof part === "object"
    ? [checkName(part[0]), checkName(part[1])]
    : [checkName(part), undefined];
}

function joinParts(parts: readonly PartPath[]): Uint8Array {
  return joinNames(parts.map(split).flatMap(([first, target]) => [first, target ?? ""]));
}

/** The parent's path, and the last name without its escapes. */
function splitPath(path: string): { parent: string | undefined; name: string } {
  const names = checkName(path).match(/(?:^|\.)(?:\\.?|[^.\\])*/gsu) ?? [];
  const name = (names.pop() ?? "").replace(/^\./, "").replace(/\\(.)/gsu, "$1");
  return { parent: names.length ? names.join("") : undefined, name };
}

function encodedSnapshot(snapshot: Blocks | Document | Uint8Array | ArrayBuffer): Uint8Array {
  const { car, entities } = Object(snapshot) as Partial<Blocks & Document>;
  return entities ? encode(snapshot) : bytesOf(car ?? (snapshot as Uint8Array));
}

function readNotes(reply: Reply, { onBrokenRule }: SaveOptions): Restored {
  const notes: Restored = { copies: [], dropped: [] };
  reply.list(() => {
    const note = reply.oneOf(NOTES);
    if (note === "brokenRule") {
      onBrokenRule?.(reply.finding());
    } else if (note === "copy") {
      notes.copies.push(reply.text());
    } else {
      notes.dropped.push({
        type: reply.text(),
        member: reply.optionalText(),
        count: reply.number(),
      });
    }
  });
  return notes;
}

/**
 * Entities are known by their paths, such as `site.intro`; an unnamed one is `#` and its id. A
 * selection that is left out is the whole world. A call that throws has changed nothing.
 */
export class World implements Disposable {
  /** @internal */
  readonly session: Session;

  /** @internal */
  constructor(session: Session) {
    this.session = session;
  }

  /** Gives the world's memory back for reuse. Any later call throws, except this one. */
  dispose(): void {
    this.session.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** The bytes that count against `memoryLimit`. */
  get memoryUsed(): number {
    return this.session.call("js_world_memory").number();
  }

  // ---- Scripts ----

  /** Runs a Flecs script. `name` is the file that errors name. */
  run(name: string, code: Code, options: RunOptions = {}): void {
    runScript(this.session, name, code, options);
  }

  /** Makes all that there is so far appear in snapshots only as far as later content uses it. */
  endPrelude(): void {
    this.session.call("js_end_prelude");
  }

  /** A script of plain declarations that runs, in an empty world, to the selection's root. */
  toScript(selection?: Selection): string {
    return decodeText(this.session.call("js_to_script", ...selected(selection)).output);
  }

  // ---- Entities ----

  /** The paths of the named root entities, sorted. */
  roots(): string[] {
    return this.session.call("js_roots").texts();
  }

  children(path: string): string[] {
    return this.session.call("js_children", checkName(path)).texts();
  }

  /** Makes an entity, whose parent must exist, and gives its path. */
  create(place: string | { parent?: string; name?: string } = {}): string {
    const { parent, name } = typeof place === "object" ? place : splitPath(place);
    return this.session
      .call("js_create", checkOptionalName(parent), checkOptionalName(name))
      .text();
  }

  /** Deletes the entity and all below it. */
  delete(path: string): void {
    this.session.call("js_delete", checkName(path));
  }

  /** Keeps the stable id, and gives the new path. Null takes the name away. */
  rename(path: string, name: string | null): string {
    return this.session.call("js_rename", checkName(path), checkOptionalName(name)).text();
  }

  /** Keeps the stable id, and gives the new path. Null makes it a root. */
  move(path: string, parent: string | null): string {
    return this.session.call("js_move", checkName(path), checkOptionalName(parent)).text();
  }

  /** Puts a child in front of its sibling `before`, or last if that is null. */
  reorder(path: string, before: string | null): void {
    this.session.call("js_reorder", checkName(path), checkOptionalName(before));
  }

  idOf(path: string): Id {
    return this.session.call("js_id", checkName(path)).bytes();
  }

  /** Undefined if no entity has the id. */
  pathOf(id: Id): string | undefined {
    return this.session.call("js_path", bytesOf(id)).texts()[0];
  }

  // ---- Parts ----

  #callOnPart(name: Export, path: string, part: PartPath, ...rest: Argument[]): Reply {
    return this.session.call(name, checkName(path), ...split(part), ...rest);
  }

  /** Whether the entity owns or inherits the part. Without one, whether there is such an entity. */
  has(path: string, part?: PartPath): boolean {
    const names = part === undefined ? [undefined, undefined] : split(part);
    return this.session.call("js_has", checkName(path), ...names).number() !== 0;
  }

  /** The value, owned or inherited, as a snapshot has it. Undefined if there is none. */
  get(path: string, part: PartPath): Value | undefined {
    const { output } = this.#callOnPart("js_get", path, part);
    return output.length ? (decode(output) as Value) : undefined;
  }

  /**
   * Sets one whole value, checked against its layout and rules. A reference is a path or an id, and
   * a blob is its bytes or its link.
   */
  set(path: string, part: PartPath, value: Input): void {
    this.#callOnPart("js_set", path, part, encodeInput(value));
  }

  /** Adds a tag or pair, or a component with its default value. Traits and prefabs act. */
  add(path: string, part: PartPath): void {
    this.#callOnPart("js_add", path, part);
  }

  remove(path: string, part: PartPath): void {
    this.#callOnPart("js_remove", path, part);
  }

  /** Gives the world a blob's chunks, which patches and documents lack. Null for no bytes. */
  addBlob(bytes: Uint8Array): CID | null {
    const reply = this.session.call("js_blob_add", bytesOf(bytes));
    return bytes.byteLength ? reply.cid() : null;
  }

  getBlob(link: Link | null): Uint8Array {
    return link === null ? new Uint8Array() : this.session.call("js_blob_get", toCid(link)).output;
  }

  // ---- Columns ----

  /** The entities that own all these parts, less prefabs and disabled ones unless asked for. */
  select(part: PartPath, ...more: PartPath[]): Rows {
    return new Rows(
      this.session,
      this.session.call("js_select", joinParts([part, ...more])).bytes(),
    );
  }

  /** Makes so many unnamed entities with these parts. */
  createMany(count: number, parts: readonly PartPath[], parent?: string): Rows {
    const given = [joinParts(parts), checkOptionalName(parent), checkCount(count, "count")];
    return new Rows(this.session, this.session.call("js_create_many", ...given).bytes());
  }

  // ---- Snapshots ----

  /** For the whole world, each root after the first costs only what has changed. */
  root(selection?: Selection): CID {
    return this.session.call("js_root", ...selected(selection)).cid();
  }

  #save(form: (typeof FORMS)[number], selection: Selection | undefined, options: SaveOptions) {
    const given = [...selected(selection), FORMS.indexOf(form), Boolean(options.onBrokenRule)];
    const reply = this.session.call("js_save", ...given);
    readNotes(reply, options);
    return reply.output;
  }

  snapshot(selection?: Selection, options?: SaveOptions): Document {
    return decode(this.snapshotBytes(selection, options)) as Document;
  }

  /** The document, as DAG-CBOR. */
  snapshotBytes(selection?: Selection, options: SaveOptions = {}): Uint8Array {
    return this.#save("document", selection, options);
  }

  blocks(selection?: Selection, options: SaveOptions = {}): Blocks {
    return viewCar(this.#save("car", selection, options));
  }

  /** The `(Sync, Ephemeral)` parts and members, which no snapshot has. */
  ephemeral(selection?: Selection): Ephemeral {
    return decode(this.session.call("js_ephemeral", ...selected(selection)).output) as Ephemeral;
  }

  /** Brings in a snapshot of either form, which is checked first. */
  restore(
    snapshot: Blocks | Document | Uint8Array | ArrayBuffer,
    options: RestoreOptions = {},
  ): Restored {
    const given = [
      ...selected(options.selection),
      encodedSnapshot(snapshot),
      numberOf(options.mode ?? "beside", MODES),
      checkOptionalName(options.parent),
      Boolean(options.onBrokenRule),
    ];
    const reply = withMigrations(this.session.module, options.migrations, (migrations) =>
      this.session.call("js_restore", ...given, migrations),
    );
    return readNotes(reply, options);
  }

  /** Throws a ConflictError if a change does not fit. With `applyRest`, gives those it left out. */
  apply(patch: Patch | Uint8Array, { applyRest = false } = {}): PatchConflict[] {
    const bytes = bytesOf(patch instanceof Uint8Array ? patch : patch.bytes);
    const reply = this.session.attempt("js_patch_apply", bytes, applyRest);
    const conflicts = reply.list(readConflict);
    if (reply.error?.code === "state" && conflicts.length) {
      throw new ConflictError(conflicts, reply.error.reason, reply.error);
    }
    if (reply.error) {
      throw reply.error;
    }
    return conflicts;
  }

  // ---- Changing types ----

  /** What it takes to load this world's values under the types of `later`, for each that differs. */
  compare(later: World): TypeChange[] {
    if (later.session.module !== this.session.module) {
      throw new CairnError("argument", "the two worlds must come from the same Cairn.load");
    }
    return readTypeChanges(this.session.call("js_compare", later.session.handle));
  }

  /** Moves parts off each type that the rules rename, split or drop, onto those that they name. */
  migrate(migrations: Migrations | string): Dropped[] {
    const migrate = (handle: number) => this.session.call("js_migrate", handle);
    return readNotes(withMigrations(this.session.module, migrations, migrate), {}).dropped;
  }

  // ---- Undo ----

  /** Starts an empty history, in which each edit is a step. `budget` is in bytes: 64 MiB. */
  startUndo({ budget = 0 } = {}): void {
    this.session.startUndo(checkCount(budget, "budget"));
  }

  /** Makes the edits of a synchronous function one step. If it throws, they are taken back. */
  group<Result>(label: string, edit: () => Result): Result {
    return this.session.group(checkName(label), edit);
  }

  /** False if there is no step to undo. */
  undo(): boolean {
    return this.session.call("js_undo", false).number() !== 0;
  }

  redo(): boolean {
    return this.session.call("js_undo", true).number() !== 0;
  }

  /** One for each step, the next to be undone first. A step outside a group has an empty one. */
  undoLabels(): string[] {
    return this.session.call("js_undo_labels", false).texts();
  }

  redoLabels(): string[] {
    return this.session.call("js_undo_labels", true).texts();
  }
}
