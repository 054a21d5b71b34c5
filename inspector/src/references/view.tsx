// References: stepping through operations on the real ECS, and watching pointers go bad.
import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";

import type { LessonWorld } from "../api/types";
import { useAnswer } from "../api/use-answer";
import { Awaited, IconButton } from "../ui/controls";
import { Icon } from "../ui/icons";
import { lesson, type Line, operations } from "./lesson";
import { describeUse, World } from "./world";

const lines = signal(lesson);

/** The last line that has run. */
const cursor = signal(0);

function moveTo(index: number) {
  cursor.value = Math.max(0, Math.min(index, lines.value.length - 1));
}

/** A line of the reader's own takes the place of those that have not run. */
function branch(line: Line) {
  lines.value = [...lines.value.slice(0, cursor.value + 1), line];
  cursor.value++;
}

function Experiments({ world }: { world: LessonWorld }) {
  const entities = world.tables.flatMap(({ rows }) => rows.map(({ entity }) => entity)).sort();
  const [picked, setPicked] = useState("Ship");
  const entity = entities.includes(picked) ? picked : entities[0];
  const isMoving = world.tables[1]?.rows.some((row) => row.entity === entity);
  const number = cursor.value + 2;
  const button = (text: string, line: Line) => (
    <button class="small" onClick={() => branch(line)}>
      {text}
    </button>
  );
  return (
    <div class="experiments" role="group" aria-label="Try a line of your own">
      <span class="faint">Or go on with a line of your own</span>
      {entity && (
        <>
          <select
            aria-label="Entity"
            value={entity}
            onChange={(event) => setPicked(event.currentTarget.value)}
          >
            {entities.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          {button("Point at it", operations.point(entity, `p${number}`))}
          {isMoving
            ? button("Remove Velocity", operations.remove(entity))
            : button("Add Velocity", operations.add(entity))}
          {button("Delete", operations.delete(entity))}
        </>
      )}
      {button("Spawn", operations.spawn(`Rock${number}`, number))}
    </div>
  );
}

export function ReferencesView() {
  const all = lines.value;
  const at = cursor.value;
  const lineOfStep = all.flatMap(({ steps }, index) => steps.map(() => index + 1));
  const steps = all.slice(0, at + 1).flatMap((line) => line.steps);
  const { answer, error } = useAnswer("references", { steps });
  const lineOf = (step: number) => lineOfStep[step] ?? 0;
  useEffect(
    () => document.getElementById(`line-${at}`)?.scrollIntoView({ block: "nearest" }),
    [at],
  );

  function onKeyDown(event: KeyboardEvent) {
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: all.length }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    moveTo(next);
  }

  function restart() {
    lines.value = lesson;
    cursor.value = 0;
  }

  return (
    <div class="split references">
      <section class="side" aria-label="Program">
        <div class="toolbar">
          <IconButton icon="reset" label="Start the lesson again" onClick={restart} />
          <span class="faint grow" role="status">
            Line {at + 1} of {all.length}
          </span>
          <button aria-disabled={at === 0} onClick={() => moveTo(at - 1)}>
            <Icon name="left" />
            Back
          </button>
          <button
            class="primary"
            aria-disabled={at === all.length - 1}
            onClick={() => moveTo(at + 1)}
          >
            Step
            <Icon name="right" />
          </button>
        </div>
        <div
          class="program"
          role="listbox"
          aria-label="Lines"
          aria-activedescendant={`line-${at}`}
          tabIndex={0}
          onKeyDown={onKeyDown}
        >
          {all.map(({ code }, index) => {
            const use = answer?.plain.uses.find(({ step }) => lineOf(step) === index + 1);
            return (
              <div
                key={index}
                id={`line-${index}`}
                role="option"
                aria-selected={index === at}
                class={index > at ? "ahead" : ""}
                onClick={() => moveTo(index)}
              >
                <small>{index + 1}</small>
                <code>{code}</code>
                {use && <samp class={use.good ? "" : "bad"}>{describeUse(use)}</samp>}
              </div>
            );
          })}
        </div>
        {answer && <Experiments world={answer.plain} />}
      </section>
      <section class="detail" aria-label="Worlds" tabIndex={0}>
        <p class="note" aria-live="polite">
          {all[at]?.note ?? "This line is yours. Both worlds have run it."}
        </p>
        {answer ? (
          <div class="worlds">
            <World
              title="Position in the tables"
              world={answer.plain}
              isSparse={false}
              lineOf={lineOf}
            />
            <World title="Position is Sparse" world={answer.sparse} isSparse lineOf={lineOf} />
          </div>
        ) : (
          <Awaited error={error} />
        )}
      </section>
    </div>
  );
}
