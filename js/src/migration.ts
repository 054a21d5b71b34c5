// Types that have changed: the verdicts on them, and the rules that carry values over.
import { bytesOf, checkName, type Module, numberOf } from "./module.js";
import type { Reply } from "./reply.js";

const VERDICTS = ["Same", "Safe", "NeedsCheck", "NeedsMigration"] as const;
const POLICIES = ["keep", "refuse", "drop"] as const;

/** Old values load as they are, load if they fit, or need a rule. */
export type Verdict = Exclude<(typeof VERDICTS)[number], "Same">;

export interface TypeChange {
  type: string;
  /** The gravest of its reasons'. */
  verdict: Verdict;
  reasons: { member: string; verdict: Verdict; reason: string }[];
}

export interface Migrations {
  /** One to a line, oldest first, such as `Health: rename hp to points`. */
  rules?: string | Uint8Array;
  /** The file that errors name. */
  name?: string;
  /** What a restore does with the values of a type that the world lacks. By default, "keep". */
  unknownTypes?: (typeof POLICIES)[number];
}

/** So many values or uses of a type or tag, or of one member or constant of it. */
export interface Dropped {
  type: string;
  member: string | undefined;
  count: number;
}

/** @internal */
export function readTypeChanges(reply: Reply): TypeChange[] {
  const changes = new Map<string, TypeChange>();
  reply.list(() => {
    const type = reply.text();
    const verdict = reply.oneOf(VERDICTS) as Verdict;
    const change = changes.get(type) ?? { type, verdict, reasons: [] };
    if (VERDICTS.indexOf(verdict) > VERDICTS.indexOf(change.verdict)) {
      change.verdict = verdict;
    }
    change.reasons.push({ member: reply.text(), verdict, reason: reply.text() });
    changes.set(type, change);
  });
  return [...changes.values()].sort((a, b) => (a.type < b.type ? -1 : 1));
}

/** @internal Gives `use` the module's handle of them, or null if there are none. */
export function withMigrations(
  module: Module,
  migrations: Migrations | string | undefined,
  use: (handle: number) => Reply,
): Reply {
  if (migrations === undefined) {
    return use(0);
  }
  const given: Migrations = typeof migrations === "string" ? { rules: migrations } : migrations;
  const { rules = "", name = "rules", unknownTypes = "keep" } = given;
  const policy = numberOf(unknownTypes, POLICIES);
  const handle = module.call("js_migrations_new", checkName(name), bytesOf(rules), policy).number();
  try {
    return use(handle);
  } finally {
    module.call("js_migrations_free", handle);
  }
}
