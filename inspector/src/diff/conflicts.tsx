// The world's conflicts, each with base, ours and theirs, and a click to choose.
import { signal } from "@preact/signals";
import { useRef, useState } from "preact/hooks";

import type { Conflict } from "../api/types";
import { useAnswer } from "../api/use-answer";
import { save } from "../shell/save";
import { complain, edit, mayEdit, revision, status } from "../shell/session";
import { Pager, Problem } from "../ui/controls";
import { Icon } from "../ui/icons";
import { count, shortPath } from "../ui/words";
import { PlaceName, spell } from "./changes";

type Take = "live" | "other";

const PAGE_SIZE = 50;

/** A resolved conflict leaves the world, but stays on the page with what was chosen. */
const resolved = signal<ReadonlyMap<string, { conflict: Conflict; take: Take }>>(new Map());

export function forgetResolved(): void {
  resolved.value = new Map();
}

const keyOf = ({ path, part, member, kind, other }: Conflict) =>
  JSON.stringify([path, part, member, kind, other]);

function Base({ conflict }: { conflict: Conflict }) {
  const { base = [], part, member } = conflict;
  const [only] = base;
  const isExact = base.length === 1 && only?.member === member && part !== "";
  return (
    <div class="option">
      <small>Base</small>
      {isExact && <code>{spell(only.value)}</code>}
      {!isExact &&
        base.map((field, index) => (
          <code key={index}>
            <PlaceName {...field} /> {spell(field.value)}
          </code>
        ))}
      {!base.length && <i>{part ? "absent" : "as it was"}</i>}
    </div>
  );
}

interface CardProps {
  conflict: Conflict;
  taken?: Take;
  onTake?: (take: Take) => void;
}

function Card({ conflict, taken, onTake }: CardProps) {
  const { liveSide, path, part, kind } = conflict;
  const takes: Take[] = liveSide === "theirs" ? ["other", "live"] : ["live", "other"];
  const names = liveSide ? ["Ours", "Theirs"] : ["Live", "Other"];
  const spellSide = (take: Take) => {
    const value = conflict[take];
    if (kind === "deleted") return <i>{take === "live" ? "kept" : "deleted"}</i>;
    return value === null ? <i>absent</i> : <code>{spell(value)}</code>;
  };
  return (
    <li class={taken ? "card conflict resolved" : "card conflict"}>
      <header>
        <Icon name={taken ? "check" : "warning"} />
        <h3>{shortPath(path)}</h3>
        <code>{part && <PlaceName {...conflict} />}</code>
        <span class="badge">{taken ? "resolved" : kind}</span>
      </header>
      {kind !== "value" && <p class="faint">{conflict.message}</p>}
      <div class="options">
        {liveSide && <Base conflict={conflict} />}
        {takes.map((take, index) => (
          <button
            key={take}
            class="option"
            aria-pressed={taken === take}
            aria-disabled={!onTake}
            onClick={() => onTake?.(take)}
          >
            <small>{names[index]}</small>
            {spellSide(take)}
          </button>
        ))}
      </div>
    </li>
  );
}

export function Conflicts() {
  const [offset, setOffset] = useState(0);
  const { answer, error } = useAnswer("conflicts", { offset, limit: PAGE_SIZE }, revision.value);
  const isBusy = useRef(false);
  if (error) return <Problem>{error.message}</Problem>;
  if (!answer || (!answer.total && !status.value?.merging && !resolved.value.size)) return null;

  async function take(conflict: Conflict, index: number, take: Take, version: string) {
    if (isBusy.current) return;
    isBusy.current = true;
    await edit("resolve", { version, index, take }).finally(() => (isBusy.current = false));
    resolved.value = new Map(resolved.value).set(keyOf(conflict), { conflict, take });
  }

  const cards = new Map<string, CardProps>();
  for (const [key, { conflict, take }] of resolved.value) cards.set(key, { conflict, taken: take });
  answer.conflicts.forEach((conflict, index) => {
    const onTake = (side: Take) =>
      void take(conflict, offset + index, side, answer.root).catch(complain);
    cards.set(keyOf(conflict), { conflict, onTake: mayEdit.value ? onTake : undefined });
  });
  const { saves, endsWhenMerged } = status.value ?? {};
  return (
    <section class="conflicts" aria-label="Conflicts">
      <header>
        <div>
          <h2 aria-live="polite">
            {answer.total
              ? `${count(answer.total, "conflict")} to resolve`
              : "No conflicts are left"}
          </h2>
          <p class="faint">
            {answer.total
              ? "Choose the side to keep. Undo takes a choice back."
              : "The world holds the result."}
          </p>
        </div>
        {!answer.total && saves && mayEdit.value && (
          <button class="primary" onClick={save}>
            {endsWhenMerged ? "Save and finish" : "Save the result"}
          </button>
        )}
      </header>
      <ul>
        {[...cards.keys()].sort().map((key) => {
          const card = cards.get(key);
          return card && <Card key={key} {...card} />;
        })}
      </ul>
      <Pager offset={offset} size={PAGE_SIZE} total={answer.total} onChange={setOffset} />
    </section>
  );
}
