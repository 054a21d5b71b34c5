// Running a script, with the files that it includes.
import { bytesOf, checkCount, checkName } from "./module.js";
import type { Session } from "./session.js";
import { encode } from "./values.js";

export type Code = string | Uint8Array;

const BUDGETS = ["steps", "entities", "memory", "depth"] as const;

/** The default depth, which is as much as every engine's stack has been shown to hold. */
const MAX_DEPTH = 1024;

export interface RunOptions {
  /** What `include` reads, by the including script's folder, the path as written and ".flecs". */
  files?: Readonly<Record<string, Code>> | ((path: string) => Code | undefined);
  /** The run takes the place of the last managed one of its name, as a reload does. */
  managed?: boolean;
  /** What the run may spend. docs/scripts.md has the defaults. */
  budgets?: Partial<Record<(typeof BUDGETS)[number], number>>;
}

function concatenate(pieces: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  pieces.reduce((at, piece) => (whole.set(piece, at), at + piece.length), 0);
  return whole;
}

/** @internal The module names a file that it lacks, and the run is made again with that file. */
export function runScript(session: Session, name: string, code: Code, options: RunOptions): void {
  const { files = {}, managed = false, budgets = {} } = options;
  const limits = BigUint64Array.from(BUDGETS, (key) =>
    BigInt(
      checkCount(budgets[key] ?? 0, key, key === "depth" ? MAX_DEPTH : Number.MAX_SAFE_INTEGER),
    ),
  );
  const known = new Map(typeof files === "function" ? [] : Object.entries(files));
  for (;;) {
    const packed = [...known].flatMap(([path, contents]) => [
      encode(path),
      encode(bytesOf(contents)),
    ]);
    const given = [checkName(name), bytesOf(code), concatenate(packed), bytesOf(limits), managed];
    const reply = session.attempt("js_run", ...given);
    if (!reply.error) {
      return;
    }
    const [path] = reply.texts();
    const contents =
      path && !known.has(path) && typeof files === "function" ? files(path) : undefined;
    if (path === undefined || contents === undefined) {
      throw reply.error;
    }
    known.set(path, contents);
  }
}
