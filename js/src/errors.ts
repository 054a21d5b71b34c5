// The errors that the package throws.

/** The statuses of the C library, in their order. */
export const ERROR_CODES = [
  "memory",
  "argument",
  "notFound",
  "exists",
  "state",
  "limit",
  "script",
  "format",
  "version",
  "damaged",
  "layout",
  "rule",
  "io",
  "denied",
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

/** Where something went wrong. What does not apply is undefined. */
export interface Place {
  readonly file?: string | undefined;
  /** From 1. */
  readonly line?: number | undefined;
  /** From 1, in characters. */
  readonly column?: number | undefined;
  readonly entity?: string | undefined;
  readonly component?: string | undefined;
  readonly member?: string | undefined;
}

function spell(reason: string, place: Place): string {
  const within = (["entity", "component", "member"] as const)
    .flatMap((key) => (place[key] === undefined ? [] : [`${key} ${place[key]}`]))
    .join(", ");
  return [place.file, place.line, within, reason].filter(Boolean).join(": ");
}

/** Its message has the place and then the reason: `site.flecs: 3: unresolved identifier 'bob'`. */
export class CairnError extends Error implements Place {
  override readonly name: string = "CairnError";
  declare readonly file: string | undefined;
  declare readonly line: number | undefined;
  declare readonly column: number | undefined;
  declare readonly entity: string | undefined;
  declare readonly component: string | undefined;
  declare readonly member: string | undefined;

  constructor(
    readonly code: ErrorCode,
    /** The cause, without the place. */
    readonly reason: string,
    place: Place = {},
    options?: ErrorOptions,
  ) {
    super(spell(reason, place), options);
    Object.assign(this, place);
  }
}

/** A script, or a text of migration rules, does not parse or run. */
export class ScriptError extends CairnError {
  override readonly name = "ScriptError";
}

/** Data is malformed, is damaged or comes from a later release. */
export class FormatError extends CairnError {
  override readonly name = "FormatError";
}

/** A layout is unexpected, or a value does not fit its layout or its rules. */
export class LayoutError extends CairnError {
  override readonly name = "LayoutError";
}

/** The call changed nothing, and every world is still usable. */
export class OutOfMemoryError extends CairnError {
  override readonly name = "OutOfMemoryError";
}

const CLASSES: Partial<Record<ErrorCode, typeof CairnError>> = {
  script: ScriptError,
  format: FormatError,
  version: FormatError,
  damaged: FormatError,
  layout: LayoutError,
  rule: LayoutError,
};

export function errorFor(code: ErrorCode, reason: string, place: Place = {}): CairnError {
  if (code === "memory") {
    return new OutOfMemoryError(code, reason, place);
  }
  return new (place.line ? ScriptError : (CLASSES[code] ?? CairnError))(code, reason, place);
}
