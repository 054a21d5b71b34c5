// History: the graph of changes, beside what the chosen one did.
import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";

import type { Blamed, Commit } from "../api/types";
import { useAnswer } from "../api/use-answer";
import { Comparison } from "../diff/changes";
import { visit } from "../entities/selection";
import { blamed, go } from "../shell/navigation";
import { heads, past } from "../shell/session";
import { Awaited, Empty, IconButton, Problem } from "../ui/controls";
import { recoverFocus } from "../ui/focus";
import { count, partName, shortCid, shortPath } from "../ui/words";
import { summaryOf, timeOf } from "./commits";
import { type GraphRow, layOut } from "./graph";

const PAGE_SIZE = 200;
const [LANE_WIDTH, ROW_HEIGHT, MOST_LANES, COLOURS] = [16, 52, 10, 5];

const chosenId = signal<string>();

function Lanes({ row, width }: { row: GraphRow; width: number }) {
  const x = (lane: number) => (lane + 0.5) * LANE_WIDTH;
  const middle = ROW_HEIGHT / 2;
  const colour = (lane: number) => `lane-${lane % COLOURS}`;
  const curve = (lane: number, edge: number) => {
    const bend = (edge + middle) / 2;
    const path = `M${x(row.lane)} ${middle}C${x(row.lane)} ${bend} ${x(lane)} ${bend} ${x(lane)} ${edge}`;
    return <path key={`${lane} ${edge}`} class={colour(lane)} d={path} />;
  };
  return (
    <svg
      class="lanes"
      width={Math.min(width, MOST_LANES) * LANE_WIDTH}
      height={ROW_HEIGHT}
      aria-hidden="true"
    >
      {row.passing.map((lane) => (
        <path key={lane} class={colour(lane)} d={`M${x(lane)} 0V${ROW_HEIGHT}`} />
      ))}
      {row.arriving.map((lane) => curve(lane, 0))}
      {row.leaving.map((lane) => curve(lane, ROW_HEIGHT))}
      <circle class={colour(row.lane)} cx={x(row.lane)} cy={middle} r="4.5" />
    </svg>
  );
}

function Byline({ commit }: { commit: Commit }) {
  return (
    <small>
      <code title={`Actor ${commit.actor}`}>{commit.actor.slice(0, 8)}</code>
      {timeOf(commit) && ` · ${timeOf(commit)}`}
    </small>
  );
}

function CommitDetail({ commit }: { commit: Commit }) {
  const version = `change:${commit.id}`;
  const [parent, setParent] = useState(commit.parents[0]);
  const body = commit.message.trim().slice(summaryOf(commit).length).trim();
  const goBack = () => (past.value = { version, label: summaryOf(commit) });
  return (
    <div class="sheet">
      <header class="commit">
        <div>
          <h2>{summaryOf(commit)}</h2>
          <Byline commit={commit} />
        </div>
        <button
          class="primary"
          onClick={() => {
            goBack();
            go("entities");
          }}
        >
          See the world then
        </button>
      </header>
      {body && <p class="message">{body}</p>}
      <div class="facts">
        <span class="label">Change</span>
        <code>{commit.id}</code>
        <span class="label">Root</span>
        <code>{commit.root}</code>
        {commit.parents.length > 1 && (
          <>
            <span class="label">Since</span>
            <select
              aria-label="Parent"
              value={parent}
              onChange={(event) => setParent(event.currentTarget.value)}
            >
              {commit.parents.map((id) => (
                <option key={id} value={id}>
                  the parent {shortCid(id)}
                </option>
              ))}
            </select>
          </>
        )}
      </div>
      {parent ? (
        <Comparison
          key={parent}
          before={`change:${parent}`}
          after={version}
          onVisit={({ id }) => {
            goBack();
            visit(`#${id}`);
          }}
        />
      ) : (
        <Empty icon="history" title="The history starts here" />
      )}
    </div>
  );
}

function nameOf({ entity, component, target, member }: Blamed): string {
  const part = component ? ` › ${partName({ component, target })}` : "";
  return shortPath(entity) + part + (member ? `.${member}` : "");
}

/** The pages of the log, or of a blame, as far as they have been asked for. */
function useLog(route: "history" | "blame", subject: Blamed | undefined) {
  const [earlier, setEarlier] = useState<Commit[]>([]);
  const page = { offset: earlier.length, limit: PAGE_SIZE };
  const { answer, question, error } = useAnswer(route, { ...page, ...subject });
  const isAdded = question?.offset === earlier.length;
  const commits = [...earlier, ...(isAdded ? (answer?.changes ?? []) : [])];
  const more = isAdded && answer?.more ? () => setEarlier(commits) : undefined;
  return { commits, more, error, isReady: answer !== undefined };
}

function Log({ subject }: { subject: Blamed | undefined }) {
  const { commits, more, error, isReady } = useLog(subject ? "blame" : "history", subject);
  const index = Math.max(
    0,
    commits.findIndex(({ id }) => id === chosenId.value),
  );
  const chosen = commits[index];
  // The writers of a member are not each other's parents, so they are drawn as one line.
  const chain = commits.map((commit, at) => ({
    ...commit,
    parents: commits.slice(at + 1, at + 2).map(({ id }) => id),
  }));
  const graph = layOut(subject ? chain : commits);
  useEffect(
    () => document.getElementById(chosen?.id ?? "")?.scrollIntoView({ block: "nearest" }),
    [chosen?.id],
  );
  // A new head or the end of a blame makes the list anew.
  useEffect(recoverFocus, []);

  function onKeyDown(event: KeyboardEvent) {
    const next = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: commits.length - 1 }[
      event.key
    ];
    if (next === undefined) return;
    event.preventDefault();
    chosenId.value = commits[next]?.id ?? chosenId.value;
  }

  return (
    <div class="split history">
      <section class="side" aria-label="Changes">
        {subject && (
          <div class="toolbar blame">
            <p class="grow">
              Who wrote <b>{nameOf(subject)}</b>
            </p>
            <IconButton
              icon="close"
              label="Show every change"
              onClick={() => (blamed.value = undefined)}
            />
          </div>
        )}
        {!isReady && !commits.length && <Awaited error={error} />}
        {error && commits.length > 0 && <Problem>{error.message}</Problem>}
        {isReady && !commits.length && <Empty icon="history" title="No change has written it" />}
        <div
          class="log"
          role="listbox"
          aria-label="Changes"
          aria-activedescendant={chosen?.id}
          tabIndex={0}
          onKeyDown={onKeyDown}
        >
          {commits.map((commit, at) => (
            <div
              key={commit.id}
              id={commit.id}
              role="option"
              aria-selected={commit === chosen}
              onClick={() => (chosenId.value = commit.id)}
            >
              {graph.rows[at] && <Lanes row={graph.rows[at]} width={graph.width} />}
              <div>
                <span>{summaryOf(commit)}</span>
                <Byline commit={commit} />
              </div>
              {heads.value?.includes(commit.id) && <span class="badge">head</span>}
            </div>
          ))}
        </div>
        <footer class="status">
          {count(commits.length, "change")}
          {more && (
            <button class="small" onClick={more}>
              Show earlier ones
            </button>
          )}
        </footer>
      </section>
      <section class="detail" aria-label="Change">
        {chosen && <CommitDetail key={chosen.id} commit={chosen} />}
      </section>
    </div>
  );
}

export function HistoryView() {
  // A blame starts at its latest writer, and is over when the view is left.
  useEffect(() => {
    if (blamed.value) chosenId.value = undefined;
    return () => (blamed.value = undefined);
  }, []);
  if (!heads.value) {
    return (
      <Empty icon="history" title="This world has no history">
        {heads.value === undefined ? (
          <>
            Start one with <code>cairn init</code> and <code>cairn commit</code>, then inspect the
            repository.
          </>
        ) : (
          "Commit, and the first change shows here."
        )}
      </Empty>
    );
  }
  return <Log key={JSON.stringify([heads.value, blamed.value])} subject={blamed.value} />;
}
