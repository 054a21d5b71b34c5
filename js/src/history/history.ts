// A world's history, as users hold it.
import type { CID } from "multiformats/cid";

import { type Link, packCids, toCid } from "../cid.js";
import { type DetailedChange, readChange } from "../diff.js";
import { CairnError } from "../errors.js";
import { type Migrations, withMigrations } from "../migration.js";
import {
  type Argument,
  bytesOf,
  checkCount,
  checkName,
  checkOptionalName,
  joinNames,
  numberOf,
} from "../module.js";
import { type PartPath, selected, type Selection, split, type World } from "../world.js";
import { type Access, type Grant, passGrant, readAccess, readGrant } from "./access.js";
import { Branch, type Update } from "./branch.js";
import { type Entry, idsOf, packVersion, readEntry, type Version } from "./entry.js";
import { type Actor, Key, toHex } from "./key.js";
import { choicesFor, type Conflict, readConflicts, type Resolver } from "./merge.js";
import { notify } from "./notify.js";
import { answersFrom, type Validators } from "./validators.js";

const ACTIONS = ["revert", "cherryPick", "undo", "redo"] as const;
const HEADS = new Uint8Array();
const ALL = 0xffffffff;

export interface HistoryOptions extends Validators {
  /** Signs and verifies every change. A history that starts with one enforces its grants. */
  key?: Key;
  /** Without a key, who makes the changes. Random by default. */
  actor?: Actor;
  /** What the history holds, which the first change fixes. By default, the whole world. */
  selection?: Selection;
  /** The name of the first branch: "main". */
  branch?: string;
}

export interface ChangeOptions {
  message?: string;
  /** Milliseconds since 1970. By default, now. */
  time?: number;
}

export interface CommitOptions extends ChangeOptions {
  /** Rules for the layouts that it changes, to convert concurrent edits with. */
  migration?: string;
  /** Makes a change even if nothing differs. */
  allowEmpty?: boolean;
}

export interface CheckoutOptions {
  /** Otherwise edits that have not been committed fail the call. */
  discardEdits?: boolean;
  /** For a world's first checkout, as in a restore. */
  migrations?: Migrations | string;
}

/** An edit to a string. Places count UTF-16 units, as JavaScript's strings do. */
export interface Splice {
  /** Such as `pages[2].text`. Left out for a component that is a string. */
  member?: string;
  at: number;
  remove?: number;
  insert?: string;
}

export interface LogOptions {
  version?: Version;
  /** The most entries to give. */
  limit?: number;
}

function describe(given: ChangeOptions | string): Argument[] {
  const { message, time = Date.now() } = typeof given === "string" ? { message: given } : given;
  return [checkOptionalName(message), BigInt(checkCount(time, "time", Number.MAX_SAFE_INTEGER))];
}

function passAction(
  action: (typeof ACTIONS)[number],
  options: ChangeOptions | string,
  change?: CID,
  parents: Uint8Array = HEADS,
): Argument[] {
  return [...describe(options), numberOf(action, ACTIONS), change, parents];
}

function passLog({ version, limit = ALL }: LogOptions): Argument[] {
  return [packVersion(version), checkCount(Math.min(limit, ALL), "limit")];
}

/**
 * It is kept in memory: to store it, store what `export` gives. Replicas that hold the same changes
 * have the same root. A method that makes a change gives its id, or undefined if there was nothing
 * to change.
 */
export class History implements Disposable {
  readonly actor: Actor;
  readonly #branches = new Map<string, Branch>();
  readonly #listeners = new Set<(update: Update) => void>();
  readonly #newBranch: (name: string) => Branch;
  #current: Branch;

  constructor(
    readonly world: World,
    options: HistoryOptions = {},
  ) {
    const { key, selection, branch = "main", validators = {} } = options;
    if (!world.session.module.table) {
      throw new CairnError("argument", 'the world must come from the Cairn of "cairn-ecs/history"');
    }
    this.actor = checkName(key?.actor ?? options.actor ?? toHex(Key.newSeed())).toLowerCase();
    const names = Object.keys(validators);
    const description = [
      ...selected(selection),
      this.actor,
      Boolean(key),
      joinNames(names),
      names.length,
    ];
    const answers = { ...answersFrom(options), ...key?.answers };
    const tell = (update: Update) => {
      for (const listener of [...this.#listeners]) {
        notify(listener, update);
      }
    };
    this.#newBranch = (name) => new Branch(name, world.session, description, answers, tell);
    this.#current = this.#newBranch(checkName(branch));
    this.#current.isFollowed = true;
    this.#branches.set(branch, this.#current);
  }

  /** Leaves the world as it is. Disposing of the world also frees its history. */
  dispose(): void {
    for (const branch of this.#branches.values()) {
      branch.free();
    }
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Tells of each commit and import, once the world shows it. Gives a function that stops that. */
  subscribe(listener: (update: Update) => void): () => void {
    const own = (update: Update) => {
      listener(update);
    };
    this.#listeners.add(own);
    return () => void this.#listeners.delete(own);
  }

  // ---- Making changes ----

  /** Records how the world differs from the version that it was last committed or checked out at. */
  commit(options: CommitOptions | string = {}): CID | undefined {
    const { migration, allowEmpty }: CommitOptions = typeof options === "string" ? {} : options;
    const given = [...describe(options), checkOptionalName(migration), Boolean(allowEmpty)];
    return this.#current.commit("js_commit", given);
  }

  /** Edits a string in the world. With the rule Text, the next commit records just this edit. */
  splice(path: string, part: PartPath, { member, at, remove = 0, insert = "" }: Splice): void {
    const place = [checkName(path), ...split(part), checkOptionalName(member)];
    const edit = [checkCount(at, "at"), checkCount(remove, "remove"), bytesOf(checkName(insert))];
    this.#current.call("js_splice", ...place, ...edit);
  }

  #act(action: (typeof ACTIONS)[number], options: ChangeOptions | string, change?: CID) {
    return this.#current.commit("js_act", passAction(action, options, change));
  }

  /** Commits the opposite of a change, by a merge that may leave conflicts. */
  revert(change: Link, options: ChangeOptions | string = {}): CID | undefined {
    return this.#act("revert", options, toCid(change));
  }

  /** Commits anew the edits of a change, which may be on another branch. */
  cherryPick(change: Link, options: ChangeOptions | string = {}): CID | undefined {
    const id = toCid(change);
    const source = [this.#current, ...this.#branches.values()].find((each) => each.find(id));
    if (!source || source === this.#current) {
      return this.#act("cherryPick", options, id);
    }
    // Only a third branch may have both, or the change would be merged with all before it.
    const current = this.#current;
    const heads = packCids(current.heads);
    current.checkout(HEADS, false);
    const both = this.#copy("", HEADS);
    try {
      both.call("js_pull", source.handle, packCids([id]), heads);
      const picked = both
        .call("js_act", ...passAction("cherryPick", options, id, heads))
        .optionalCid();
      current.checkout(HEADS, true);
      return picked && current.take("js_pull", [[both.handle, packCids([picked]), heads]], true)[0];
    } finally {
      both.free();
    }
  }

  /** Takes back the actor's own latest change. What others have written since stays. */
  undo(options: ChangeOptions | string = {}): CID | undefined {
    return this.#act("undo", options);
  }

  redo(options: ChangeOptions | string = {}): CID | undefined {
    return this.#act("redo", options);
  }

  // ---- Versions ----

  /** The changes that no other comes after. */
  get heads(): CID[] {
    return this.#current.heads;
  }

  /** The id of the first change, which names the repository. */
  get first(): CID | undefined {
    return this.#current.first;
  }

  root(version?: Version): CID {
    return this.#current.call("js_version_root", packVersion(version)).cid();
  }

  /** Brings the world to a version, where it stays. With none it goes back to following the heads. */
  checkout(version?: Version, { discardEdits, migrations }: CheckoutOptions = {}): void {
    withMigrations(this.world.session.module, migrations, (handle) =>
      this.#current.checkout(packVersion(version), Boolean(discardEdits), handle),
    );
  }

  diff(before: Version, after?: Version, { findAllPaths = false } = {}): DetailedChange[] {
    const given = [packVersion(before), packVersion(after), findAllPaths];
    return this.#current.call("js_version_diff", ...given).list(readChange);
  }

  conflicts(version?: Version): Conflict[] {
    return readConflicts(this.#current.call("js_version_conflicts", packVersion(version)));
  }

  /** Commits resolutions of the conflicts at the heads. */
  resolve(resolver: Resolver, options: ChangeOptions | string = {}): CID | undefined {
    const choices = choicesFor(this.conflicts(), resolver);
    return this.#current.commit("js_commit_resolved", [...describe(options), choices]);
  }

  // ---- Looking back ----

  /** Undefined if the branch has no such change. */
  find(change: Link): Entry | undefined {
    return this.#current.find(toCid(change));
  }

  /** Latest first. */
  log(options: LogOptions = {}): Entry[] {
    return this.#current.call("js_log", ...passLog(options)).list(readEntry);
  }

  /** The changes that wrote an entity, one of its parts or a member of that, latest first. */
  blame(path: string, part?: PartPath, options: LogOptions & { member?: string } = {}): Entry[] {
    const names = part === undefined ? [undefined, undefined] : split(part);
    const place = [checkName(path), ...names, checkOptionalName(options.member)];
    return this.#current.call("js_blame", ...passLog(options), ...place).list(readEntry);
  }

  /** Replays every change, and checks each root and each signature. */
  verify(): void {
    this.#current.call("js_verify");
  }

  /** Forgets what came before a change, which every other must be before or after. */
  cut(change: Link): void {
    this.#current.call("js_cut", toCid(change));
    this.#current.base = toCid(change);
  }

  // ---- Exchanging changes ----

  /**
   * The changes that a replica with the heads `since` lacks, with their blobs. Without any, they
   * start with a snapshot: the first, or with `shallow` the latest that all others can follow.
   */
  export(since: Version = [], { shallow = false } = {}): Uint8Array {
    return this.#current.call("js_export", packCids(idsOf(since)), shallow, 0).output;
  }

  /**
   * Takes exports in any order and any number of times, and gives the changes that were new. One
   * that lacks a parent waits. Throws a RefusedError for invalid ones, after taking the others.
   */
  import(exports: Uint8Array | ArrayBuffer | readonly Uint8Array[]): CID[] {
    const list = Array.isArray(exports) ? (exports as Uint8Array[]) : [exports as Uint8Array];
    return this.#current.take(
      "js_import",
      list.map((bytes) => [bytesOf(bytes)]),
    );
  }

  /** The changes that the waiting ones lack. */
  get missing(): CID[] {
    return this.#current.call("js_missing").cids();
  }

  dropWaiting(): void {
    this.#current.call("js_drop_waiting");
  }

  // ---- Branches ----

  /** The name of the branch that the world shows, and that all other methods work on. */
  get branch(): string {
    return this.#current.name;
  }

  get branches(): string[] {
    return [...this.#branches.keys()].sort();
  }

  /** @internal */
  branchNamed(name: string): Branch {
    const branch = this.#branches.get(checkName(name));
    if (!branch) {
      throw new CairnError("notFound", `there is no branch '${name}'`);
    }
    return branch;
  }

  /** Starts a branch at a version of the current one. It copies those changes. */
  createBranch(name: string, version?: Version): void {
    if (this.#branches.has(checkName(name))) {
      throw new CairnError("exists", `there is a branch '${name}' already`);
    }
    this.#branches.set(name, this.#copy(name, packVersion(version)));
  }

  #copy(name: string, version: Uint8Array): Branch {
    const branch = this.#newBranch(name);
    try {
      branch.call("js_pull", this.#current.handle, version, HEADS);
    } catch (failure) {
      branch.free();
      throw failure;
    }
    branch.base = this.#current.base;
    return branch;
  }

  /** Brings the world to the heads of another branch. */
  switchBranch(name: string, { discardEdits = false } = {}): void {
    const branch = this.branchNamed(name);
    if (this.#current.base) {
      this.#current.checkout(HEADS, discardEdits);
    }
    if (branch.base) {
      branch.checkout(HEADS, true);
    }
    this.#current.isFollowed = false;
    this.#current = branch;
    branch.isFollowed = true;
  }

  /** Adds another branch's changes to the current one, and gives those that were new. */
  mergeBranch(name: string): CID[] {
    const { handle } = this.branchNamed(name);
    const { base, heads } = this.#current;
    return this.#current.take(
      "js_pull",
      [[handle, HEADS, packCids(base ? [base, ...heads] : [])]],
      true,
    );
  }

  deleteBranch(name: string): void {
    const branch = this.branchNamed(name);
    if (branch === this.#current) {
      throw new CairnError("state", `the world is on the branch '${name}'`);
    }
    branch.free();
    this.#branches.delete(name);
  }

  // ---- Access ----

  grant(grant: Grant, options: ChangeOptions | string = {}): CID | undefined {
    return this.#current.commit(
      "js_grant",
      [...describe(options), false, ...passGrant(grant)],
      false,
    );
  }

  /** With no level and no role, it ends all of the holder's grants at or under the path. */
  revoke(grant: Grant, options: ChangeOptions | string = {}): CID | undefined {
    return this.#current.commit(
      "js_grant",
      [...describe(options), true, ...passGrant(grant)],
      false,
    );
  }

  /** All grants, or those that count for an actor. */
  grants(actor?: Actor): Grant[] {
    return this.#current.call("js_grants", checkOptionalName(actor)).list(readGrant);
  }

  /** What an actor may do at a path, which need not exist yet, and why. */
  explain(actor: Actor, path?: string, component?: string): Access {
    const given = [checkName(actor), ...[path, component].map(checkOptionalName)];
    return readAccess(this.#current.call("js_access", ...given));
  }

  /** The latest changes that wait for a countersignature, or follow one that does. */
  get tentative(): CID[] {
    return this.#current.tentative;
  }

  /** As an `Authority`, confirms a tentative change. */
  countersign(change: Link): void {
    this.#current.countersign(toCid(change));
  }
}
