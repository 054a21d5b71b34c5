// One of the lesson's two worlds: its tables with their pins, and what each holder leads to.
import type { Holder, LessonWorld, Use } from "../api/types";

const TABLE_NAMES = ["Position", "Position, Velocity"];

function Pin({ holder }: { holder: Holder }) {
  const tone = holder.state !== "good" ? "bad" : holder.kind;
  return (
    <span class={`pin ${tone}`}>
      <span aria-hidden="true">{holder.kind === "ref" ? "●" : "◆"}</span>
      {holder.name}
    </span>
  );
}

interface SlotsProps {
  length: number;
  rows: LessonWorld["tables"][number]["rows"];
  holders: Holder[];
}

function Slots({ length, rows, holders }: SlotsProps) {
  return (
    <ol>
      {Array.from({ length }, (_, index) => {
        const row = rows[index];
        const pins = holders.filter((holder) => holder.row === index);
        const isBad = pins.some(({ state }) => state !== "good");
        return (
          <li key={index} class={`${row ? "" : "unused"} ${isBad ? "bad" : ""}`}>
            <small>{index}</small>
            <b>{row?.entity}</b>
            <span class="pins">
              {pins.map((holder) => (
                <Pin key={holder.name} holder={holder} />
              ))}
            </span>
            {row && <code>x {row.x}</code>}
          </li>
        );
      })}
    </ol>
  );
}

function Tables({ world, isSparse }: { world: LessonWorld; isSparse: boolean }) {
  return (
    <div class="tables">
      {world.tables.map(({ capacity, rows }, table) => {
        const here = world.holders.filter((holder) => holder.table === table);
        const freed = here.filter((holder) => holder.freed);
        const live = here.filter((holder) => !holder.freed);
        // Room that is far from any row or pin is only counted.
        const reach = Math.max(8, rows.length, ...live.map(({ row = 0 }) => row + 1));
        return (
          <div key={table}>
            <div class="table" role="group" aria-label={`Table of ${TABLE_NAMES[table] ?? ""}`}>
              <header>
                <span>{TABLE_NAMES[table]}</span>
                <small title="Rows used / allocated">
                  {rows.length} / {capacity}
                </small>
              </header>
              <Slots length={Math.min(capacity, reach)} rows={rows} holders={live} />
            </div>
            {freed.length > 0 && !isSparse && (
              <div class="table freed">
                <header>Freed block</header>
                <Slots
                  length={Math.max(...freed.map(({ row = 0 }) => row + 1))}
                  rows={[]}
                  holders={freed}
                />
              </div>
            )}
          </div>
        );
      })}
    </div>
  );
}

const causes: Record<string, ((entity: string) => string) | undefined> = {
  "changed-table": (entity) => `${entity} moved to another table`,
  "neighbour-left": (entity) => `${entity} was moved into a neighbour's row`,
  "table-grew": () => "the table grew into a new block",
  deleted: (entity) => `${entity} was deleted`,
};

function HolderLine({ holder, lineOf }: { holder: Holder; lineOf: (step: number) => number }) {
  const { state, entity, reached, x = "", badSince } = holder;
  const there = reached ? `the Position of ${reached}, x = ${x}` : undefined;
  const nothing =
    holder.freed || holder.table === undefined ? "freed memory" : "a row that nobody uses";
  return (
    <li aria-label={holder.name} class={state === "good" ? "" : "bad"}>
      <Pin holder={holder} />
      {badSince === undefined ? (
        <span>{there ? `Valid: ${there}.` : `Gives NULL, since ${entity} is gone.`}</span>
      ) : (
        <span title={holder.text}>
          <b>Dangles</b> since line {lineOf(badSince)}: {causes[state]?.(entity) ?? state}. At that
          address now: {there ?? nothing}.
        </span>
      )}
    </li>
  );
}

export function describeUse({ good, reached, x }: Use): string {
  if (!reached) return good ? "NULL" : "freed memory";
  return `${x ?? ""} (${reached})`;
}

interface WorldProps {
  title: string;
  world: LessonWorld;
  isSparse: boolean;
  lineOf: (step: number) => number;
}

export function World({ title, world, isSparse, lineOf }: WorldProps) {
  return (
    <section class="world" aria-label={title}>
      <h2>{title}</h2>
      <p class="faint">
        {isSparse
          ? "Each value lies outside the tables, and its row only leads to it."
          : "Each value lies in its row, and moves when the row does."}
      </p>
      <Tables world={world} isSparse={isSparse} />
      <ul class="holders">
        {world.holders.map((holder) => (
          <HolderLine key={holder.name} holder={holder} lineOf={lineOf} />
        ))}
      </ul>
    </section>
  );
}
