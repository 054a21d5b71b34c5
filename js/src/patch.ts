// The difference between two roots as a value.
import type { CID } from "multiformats/cid";

import type { GetBlock } from "./blocks.js";
import { type Link, toCid } from "./cid.js";
import { type DetailedChange, readChange } from "./diff.js";
import { CairnError, type Place } from "./errors.js";
import type { Id } from "./format.js";
import { anyModuleNow } from "./load.js";
import { bytesOf } from "./module.js";
import type { Reply } from "./reply.js";
import { Shelf } from "./shelf.js";

const CONFLICT_KINDS = ["value", "missing", "place", "inUse", "layout"] as const;

/** One change of a patch that does not fit the world. */
export interface PatchConflict {
  kind: (typeof CONFLICT_KINDS)[number];
  id: Id;
  path: string;
  part: string;
  member: string;
  /** These three are JSON text, or undefined for what is absent. */
  expected: string | undefined;
  found: string | undefined;
  wanted: string | undefined;
  message: string;
}

/** A patch does not fit the world, which is unchanged. The message names the first conflict. */
export class ConflictError extends CairnError {
  override readonly name = "ConflictError";

  constructor(
    readonly conflicts: PatchConflict[],
    reason: string,
    { entity, component, member }: Place,
  ) {
    super("state", reason, { entity, component, member });
  }
}

/** @internal */
export function readConflict(reply: Reply): PatchConflict {
  return {
    kind: reply.oneOf(CONFLICT_KINDS),
    id: reply.bytes(),
    path: reply.text(),
    part: reply.text(),
    member: reply.text(),
    expected: reply.optionalText(),
    found: reply.optionalText(),
    wanted: reply.optionalText(),
    message: reply.text(),
  };
}

/** It is plain data, with nothing to dispose of. `World.apply` carries it out. */
export class Patch {
  private constructor(
    /** To store or send, and to give to `Patch.open`. */
    readonly bytes: Uint8Array,
    readonly before: CID,
    readonly after: CID,
  ) {}

  static #read(reply: Reply): Patch {
    return new Patch(reply.bytes(), reply.cid(), reply.cid());
  }

  /** Equal subtrees are not fetched. */
  static async between(before: Link, after: Link, getBlock: GetBlock): Promise<Patch> {
    const make = (shelf: Shelf) => shelf.compare("js_patch_new", toCid(before), toCid(after));
    return Patch.#read(await Shelf.use(getBlock, make));
  }

  static open(bytes: Uint8Array | ArrayBuffer): Patch {
    return Patch.#read(anyModuleNow().call("js_patch_open", bytesOf(bytes)));
  }

  invert(): Patch {
    return Patch.#read(anyModuleNow().call("js_patch_invert", this.bytes));
  }

  /** This patch and then `next`, which must start where this one ends. */
  compose(next: Patch): Patch {
    return Patch.#read(anyModuleNow().call("js_patch_compose", this.bytes, bytesOf(next.bytes)));
  }

  describe(): DetailedChange[] {
    return anyModuleNow().call("js_patch_describe", this.bytes).list(readChange);
  }
}
