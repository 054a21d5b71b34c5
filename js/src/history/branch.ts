// One line of history in the module, and how the world keeps up with it.
import type { CID } from "multiformats/cid";

import { packCids } from "../cid.js";
import { CairnError } from "../errors.js";
import type { Argument, Export } from "../module.js";
import type { Reply } from "../reply.js";
import type { Session } from "../session.js";
import { type Entry, readEntry, type Refusal, throwIfRefused } from "./entry.js";
import { type Answers, answering } from "./questions.js";

const NOTES = ["change", "blob", "refused", "left"] as const;

/** What the module mentions in an import or an export. */
export interface Notes {
  changes: CID[];
  blobs: CID[];
  refused: Refusal[];
  /** How many changes did not fit. */
  left: number;
}

/** What a branch has gained. */
export interface Update {
  branch: string;
  /** Parents first. It is empty if the only news is a countersignature. */
  changes: CID[];
  /** Made here, and not imported. */
  isOwn: boolean;
}

const noNotes = (): Notes => ({ changes: [], blobs: [], refused: [], left: 0 });

export function readNotes(reply: Reply, notes = noNotes()): Notes {
  reply.list(() => {
    const kind = reply.oneOf(NOTES);
    if (kind === "left") {
      notes.left = reply.number();
    } else if (kind === "refused") {
      notes.refused.push({ change: reply.cid(), error: reply.finding() });
    } else {
      (kind === "change" ? notes.changes : notes.blobs).push(reply.cid());
    }
  });
  return notes;
}

export class Branch {
  #handle: number;
  /** The world shows this branch, and is to be kept at its heads. */
  isFollowed = false;
  #isWorldBehind = false;
  #lastOwn: CID | undefined;
  /** The oldest change. */
  base: CID | undefined;

  /** `description` has the arguments of js_branch_new. */
  constructor(
    readonly name: string,
    readonly session: Session,
    description: Argument[],
    private readonly answers: Answers,
    private readonly tell: (update: Update) => void,
  ) {
    this.#handle = session.call("js_branch_new", ...description).number();
  }

  get isFreed(): boolean {
    return !this.#handle || this.session.isDisposed;
  }

  get handle(): number {
    if (this.isFreed) {
      throw new CairnError("state", "the branch, its history or its world has been disposed of");
    }
    return this.#handle;
  }

  free(): void {
    if (!this.isFreed && this.session.module.isUsable) {
      this.call("js_branch_free");
    }
    this.#handle = 0;
  }

  attempt(name: Export, ...given: Argument[]): Reply {
    const { module } = this.session;
    return answering(module, this.answers, () => module.attempt(name, this.handle, ...given));
  }

  call(name: Export, ...given: Argument[]): Reply {
    const reply = this.attempt(name, ...given);
    if (reply.error) {
      throw reply.error;
    }
    return reply;
  }

  get heads(): CID[] {
    return this.call("js_heads", false).cids();
  }

  get tentative(): CID[] {
    return this.call("js_heads", true).cids();
  }

  get first(): CID | undefined {
    return this.call("js_first").optionalCid();
  }

  find(id: CID): Entry | undefined {
    return this.call("js_find", id).list(readEntry)[0];
  }

  /** Makes a call that commits. `movesWorld` is whether that leaves the world at the change. */
  commit(name: Export, given: Argument[], movesWorld = true): CID | undefined {
    const id = this.call(name, ...given).optionalCid();
    this.base ??= id;
    this.#lastOwn = movesWorld ? (id ?? this.#lastOwn) : this.#lastOwn;
    this.#isWorldBehind ||= !movesWorld;
    this.#announce(id && [id], true);
    return id;
  }

  countersign(id: CID): void {
    this.call("js_countersign", id);
    this.#isWorldBehind = true;
    this.#announce([], true);
  }

  /** Makes calls that import, and gives the changes that were new. */
  take(name: Export, calls: Argument[][], isOwn = false): CID[] {
    const notes = noNotes();
    const hadTentative = this.tentative.length > 0;
    let failure: CairnError | undefined;
    for (const given of calls) {
      const reply = this.attempt(name, ...given);
      const refusedBefore = notes.refused.length;
      readNotes(reply, notes);
      const isRefusal = notes.refused.length > refusedBefore && reply.error?.code !== "memory";
      failure ??= isRefusal ? undefined : reply.error;
    }
    this.base ??= notes.changes[0];
    if (notes.changes.length || hadTentative) {
      this.#isWorldBehind = true;
      this.#announce(notes.changes, isOwn);
    }
    if (failure) {
      throw failure;
    }
    throwIfRefused(notes.refused);
    return notes.changes;
  }

  #announce(changes: CID[] | undefined, isOwn: boolean): void {
    try {
      this.#catchUp();
    } finally {
      if (changes) {
        this.tell({ branch: this.name, changes, isOwn });
      }
    }
  }

  /** Edits that are not committed keep the world where it is, until the commit. */
  #catchUp(): void {
    if (!this.isFollowed || !this.#isWorldBehind) {
      return;
    }
    const own = this.#lastOwn && this.tentative.length ? [...this.heads, this.#lastOwn] : [];
    const { error } = this.attempt("js_checkout", packCids(own), false, 0);
    if (error && error.code !== "state") {
      throw error;
    }
    this.#isWorldBehind = Boolean(error);
  }

  /** No ids are the heads, which the world then follows. */
  checkout(version: Uint8Array, discardsEdits: boolean, migrations = 0): Reply {
    const reply = this.call("js_checkout", version, discardsEdits, migrations);
    this.isFollowed = !version.length;
    this.#isWorldBehind = false;
    this.#lastOwn = undefined;
    return reply;
  }
}
