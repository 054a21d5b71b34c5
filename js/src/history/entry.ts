// Changes and versions, as they cross to the module and back.
import type { CID } from "multiformats/cid";

import { type Link, packCids, toCid } from "../cid.js";
import { CairnError } from "../errors.js";
import type { Reply } from "../reply.js";
import type { Actor } from "./key.js";

/** One change or several, with all that came before. Left out, it is the heads. */
export type Version = Link | readonly Link[];

/** A change in a history. */
export interface Entry {
  id: CID;
  parents: CID[];
  actor: Actor;
  /** Its author's time in milliseconds, or one more than its parents' latest if that is later. */
  clock: number;
  message: string;
  root: CID;
}

/** A change that was not taken. It changed nothing. */
export interface Refusal {
  change: CID;
  error: CairnError;
}

/** Some changes were refused. The valid ones beside them were taken. */
export class RefusedError extends CairnError {
  override readonly name = "RefusedError";

  constructor(readonly refused: [Refusal, ...Refusal[]]) {
    const { code, reason, entity, component, member } = refused[0].error;
    super(code, reason, { entity, component, member });
  }
}

/** @internal */
export function throwIfRefused([first, ...others]: Refusal[]): void {
  if (first) {
    throw new RefusedError([first, ...others]);
  }
}

/** @internal */
export function idsOf(version: Version): CID[] {
  return (Array.isArray(version) ? (version as Link[]) : [version as Link]).map(toCid);
}

/** @internal The module takes no ids to mean the heads. */
export function packVersion(version: Version | undefined): Uint8Array {
  const ids = version === undefined ? [] : idsOf(version);
  if (version !== undefined && !ids.length) {
    throw new CairnError("argument", "a version needs at least one change");
  }
  return packCids(ids);
}

/** @internal */
export function readEntry(reply: Reply): Entry {
  return {
    id: reply.cid(),
    parents: reply.cids(),
    actor: reply.text(),
    clock: Number(new DataView(reply.bytes().buffer).getBigUint64(0, true)),
    message: reply.text(),
    root: reply.cid(),
  };
}
