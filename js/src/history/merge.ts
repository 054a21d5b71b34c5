// The three-way merge of snapshots, and the conflicts that any merge leaves.
import { type Blocks, viewCar } from "../blocks.js";
import type { Id } from "../format.js";
import { anyModuleNow } from "../load.js";
import { type Migrations, withMigrations } from "../migration.js";
import { bytesOf, numberOf } from "../module.js";
import { decodeText, type Reply } from "../reply.js";
import { WITH_HISTORY } from "./build.js";
import { answering, type Parts } from "./questions.js";
import { answersFrom, textOf, type Validators } from "./validators.js";

const SIDES = ["neither", "ours", "theirs"] as const;
const RESOLUTIONS = ["later", "live", "other"] as const;
const CONFLICT_PARTS = 8;

export type Side = (typeof SIDES)[number];

/** Leaves the conflict, keeps the value that is live, or takes the other. */
export type Resolution = (typeof RESOLUTIONS)[number];

/** One resolution for every conflict, or a function that gives each its own. */
export type Resolver = Resolution | ((conflict: Conflict) => Resolution | undefined);

/** It is content, so it is saved and sent with the world until someone resolves it. */
export interface Conflict {
  /** Such as "value", "deleted" or "name-taken". */
  kind: string;
  id: Id;
  path: string;
  /** A part, or "name", "parent" or "layout", or empty for the whole entity. */
  part: string;
  member: string;
  /** These two are JSON text, or undefined for what is absent. */
  live: string | undefined;
  other: string | undefined;
  message: string;
}

/** What `world.blocks()` gives, or its CAR file. */
export type Snapshot = Pick<Blocks, "car"> | Uint8Array | ArrayBuffer;

export interface Merged extends Blocks {
  /** In the order of their paths. */
  readonly conflicts: Conflict[];
}

export interface MergeOptions extends Pick<Validators, "rejects"> {
  /** Who wins each conflict of this merge. The function is told whose value is live. */
  winner?: Side | ((conflict: Conflict, live: Side) => Side | undefined);
  /** Converts one side's values where the other changed their type. */
  migrations?: Migrations | string;
}

function conflictOf([id, kind, path, part, member, live, other, message]: Parts): Conflict {
  return {
    kind: textOf(kind),
    id: id as Id,
    path: textOf(path),
    part: textOf(part),
    member: textOf(member),
    live: live && decodeText(live),
    other: other && decodeText(other),
    message: textOf(message),
  };
}

/** @internal */
export function readConflicts(reply: Reply): Conflict[] {
  return reply.list(() =>
    conflictOf(Array.from({ length: CONFLICT_PARTS }, () => reply.optionalBytes())),
  );
}

/** @internal */
export function choicesFor(conflicts: Conflict[], resolver: Resolver): Uint8Array {
  const resolve = typeof resolver === "function" ? resolver : () => resolver;
  return Uint8Array.from(conflicts, (each) => numberOf(resolve(each) ?? "later", RESOLUTIONS));
}

function carOf(snapshot: Snapshot): Uint8Array {
  return bytesOf((Object(snapshot) as Partial<Blocks>).car ?? (snapshot as Uint8Array));
}

function readMerged(reply: Reply): Merged {
  return Object.assign(viewCar(reply.output), { conflicts: readConflicts(reply) });
}

/**
 * Merges what `ours` and `theirs` each changed since `base`. Unless a side is to win, swapping the
 * two gives the same root. To carry a saved game onto a level's next release, `base` is the release
 * that it was played on.
 */
export function merge(
  base: Snapshot,
  ours: Snapshot,
  theirs: Snapshot,
  { winner = "neither", migrations, ...validators }: MergeOptions = {},
): Merged {
  const module = anyModuleNow(WITH_HISTORY);
  const answers = answersFrom(validators);
  const failures: unknown[] = [];
  const chooses = typeof winner === "function";
  if (chooses) {
    answers.choose = ([live, ...parts]) => {
      try {
        const side = winner(conflictOf(parts), SIDES[live?.[0] ?? 0] ?? "neither");
        return numberOf(side ?? "neither", SIDES);
      } catch (failure) {
        failures.push(failure);
        return 0;
      }
    };
  }
  const given = [
    ...[base, ours, theirs].map(carOf),
    chooses ? 0 : numberOf(winner, SIDES),
    chooses,
  ];
  const reply = withMigrations(module, migrations, (handle) =>
    answering(module, answers, () => module.call("js_merge", ...given, handle)),
  );
  if (failures.length) {
    throw failures[0];
  }
  return readMerged(reply);
}

export function conflictsOf(snapshot: Snapshot): Conflict[] {
  const module = anyModuleNow(WITH_HISTORY);
  return readConflicts(module.call("js_resolve", carOf(snapshot), new Uint8Array()));
}

/** Gives the snapshot with these resolutions. */
export function resolve(snapshot: Snapshot, resolver: Resolver): Merged {
  const choices = choicesFor(conflictsOf(snapshot), resolver);
  return readMerged(anyModuleNow(WITH_HISTORY).call("js_resolve", carOf(snapshot), choices));
}
