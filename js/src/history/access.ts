// Grants, and the answer to who may do what.
import { type Argument, checkName, checkOptionalName, numberOf } from "../module.js";
import type { Reply } from "../reply.js";

const LEVELS = ["none", "read", "write", "admin"] as const;

/** Each includes those before it. An admin may grant, revoke and restrict types. */
export type Level = (typeof LEVELS)[number];

/** Either a level on an entity and all under it, or a role. */
export interface Grant {
  /** An actor, "everyone", or the name of a role. */
  holder: string;
  level?: Level;
  /** Left out, it is the whole world. */
  path?: string;
  role?: string;
}

export interface Access {
  /** There, after any WritableBy. */
  level: Level;
  /** The highest that the actor has on anything. */
  anywhere: Level;
  /** A write would wait for a countersignature. */
  isTentative: boolean;
  /** Sentences that name the grant, and each restriction. */
  reason: string;
}

/** @internal */
export function passGrant({ holder, level = "none", path, role }: Grant): Argument[] {
  return [checkName(holder), numberOf(level, LEVELS), ...[path, role].map(checkOptionalName)];
}

/** @internal */
export function readGrant(reply: Reply): Grant {
  const [holder, level] = [reply.text(), reply.oneOf(LEVELS)];
  const [path, role] = [reply.text(), reply.text()];
  return role ? { holder, role } : { holder, level, ...(path && { path }) };
}

/** @internal */
export function readAccess(reply: Reply): Access {
  return {
    level: reply.oneOf(LEVELS),
    anywhere: reply.oneOf(LEVELS),
    isTentative: reply.number() !== 0,
    reason: reply.text(),
  };
}
