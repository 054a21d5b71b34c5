// The predicates that decide what a history or a merge accepts.
import type { Id, Value } from "../format.js";
import { bytesOf } from "../module.js";
import { decodeText } from "../reply.js";
import { decode } from "../values.js";
import type { Actor } from "./key.js";
import type { Answers } from "./questions.js";

/** One part that a change adds, writes or removes. */
export interface ChangedPart {
  actor: Actor;
  id: Id;
  path: string;
  /** The path of the part's type, tag or relationship. */
  component: string;
  /** Only for a pair. */
  target: Id | undefined;
  /** True for a part with no value, and undefined for one that is absent. */
  before: Value | undefined;
  after: Value | undefined;
}

/** Every replica must come to the same answer, so these may depend only on what they are given. */
export interface Validators {
  /** For `(sync.ValidatedBy, name)`. Each gives what is wrong, or nothing. To throw is to refuse. */
  validators?: Readonly<Record<string, (part: ChangedPart) => string | undefined>>;
  /** For the validator that a layout names: whether it refuses a merged value. Likewise. */
  rejects?: (validator: string, value: Value) => boolean;
}

export const textOf = (part: Uint8Array | undefined): string => (part ? decodeText(part) : "");

function valueOf(part: Uint8Array | undefined): Value | undefined {
  return part?.length ? (decode(part) as Value) : undefined;
}

/** @internal */
export function answersFrom({ validators, rejects }: Validators): Answers {
  const answers: Answers = {};
  if (validators) {
    const named = new Map(Object.entries(validators));
    answers.validate = ([name, actor, id, path, component, target, before, after]) => {
      try {
        const reason = named.get(textOf(name))?.({
          actor: textOf(actor),
          id: id as Id,
          path: textOf(path),
          component: textOf(component),
          target: target?.some(Boolean) ? target : undefined,
          before: valueOf(before),
          after: valueOf(after),
        });
        return reason ? bytesOf(reason) : 0;
      } catch (failure) {
        return bytesOf(`it threw ${failure instanceof Error ? failure.message : "a value"}`);
      }
    };
  }
  if (rejects) {
    answers.rejects = ([name, value]) => {
      try {
        return rejects(textOf(name), valueOf(value) ?? null) ? 1 : 0;
      } catch {
        return 1;
      }
    };
  }
  return answers;
}
