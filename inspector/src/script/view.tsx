// Script: an editor, beside what its text would make of the world.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { asError } from "../api/client";
import type { Diff, Fault } from "../api/types";
import { useAnswer } from "../api/use-answer";
import { Changes } from "../diff/changes";
import { complain, isTrusted, mayEdit, notify, revision } from "../shell/session";
import { Awaited, Empty, Problem, Switch } from "../ui/controls";
import { Icon } from "../ui/icons";
import { count, shortCid } from "../ui/words";
import * as drafts from "./drafts";
import type { Editor, Mark } from "./editor";

/** Milliseconds without typing before the text is tried. */
const PAUSE = 120;

const fileName = (path: string) => path.replace(/^.*[/\\]/, "");

function apply() {
  if (mayEdit.value)
    drafts.applyDrafts().then(() => notify("The world follows the script."), complain);
}

function onChange(index: number, text: string) {
  drafts.texts.value = drafts.texts.value.with(index, text);
}

function useEditor() {
  const parent = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<Editor>();
  useEffect(() => {
    const made = import("./editor").then(({ createEditor }) => {
      const handlers = { isReadOnly: !isTrusted.value, onChange, onApply: apply };
      return parent.current ? createEditor(parent.current, handlers) : undefined;
    });
    made.then(setEditor, complain);
    return () => void made.then((editor) => editor?.close());
  }, []);
  return { parent, editor };
}

function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), PAUSE);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

function Marks({ marks, onChoose }: { marks: Mark[]; onChoose: (place: Fault) => void }) {
  return (
    <ul class="marks" aria-label="Problems">
      {marks.map((mark, index) => (
        <li key={index}>
          <button class={mark.severity} onClick={() => onChoose(mark)}>
            <Icon name="warning" />
            <span>{mark.message}</span>
            <code>
              {[mark.file && fileName(mark.file), mark.line, mark.column].filter(Boolean).join(":")}
            </code>
          </button>
        </li>
      ))}
    </ul>
  );
}

function Outcome({ diff, isStale }: { diff: Diff; isStale: boolean }) {
  return (
    <div class={isStale ? "outcome stale" : "outcome"} inert={isStale}>
      <h2>
        {diff.total ? `${count(diff.total, "entity", "entities")} would change` : "No change"}
        <span class="badge" title={diff.after}>
          root <code aria-label="Root of the script">{shortCid(diff.after)}</code>
        </span>
      </h2>
      {diff.total ? (
        <Changes diff={diff} />
      ) : (
        <Empty icon="check" title="The script gives the world as it is">
          Type, and what would change shows here.
        </Empty>
      )}
      {diff.total > diff.changes.length && (
        <p class="faint">And {(diff.total - diff.changes.length).toLocaleString("en")} more.</p>
      )}
    </div>
  );
}

export function ScriptView() {
  const { parent, editor } = useEditor();
  const [unloaded, setUnloaded] = useState<Error>();
  const scripts = drafts.scripts.value;
  const chosen = drafts.chosen.value;
  const text = drafts.texts.value[chosen];
  useEffect(() => {
    drafts.loadScripts().catch((thrown: unknown) => setUnloaded(asError(thrown)));
  }, []);
  useLayoutEffect(() => {
    if (text !== undefined) editor?.open(chosen, text);
  }, [editor, chosen, text]);

  const texts = useSettled(drafts.texts.value);
  const question = texts.length && isTrusted.value ? { texts } : null;
  const { answer, error, isCurrent } = useAnswer("try", question, revision.value);
  const failure = answer && "failure" in answer ? answer.failure : undefined;
  const lastGood = useRef<Diff>(undefined);
  if (answer && "changes" in answer) lastGood.current = answer;

  const marks: Mark[] = [
    ...(failure ? [{ ...failure, severity: "error" } as const] : []),
    ...(answer?.findings ?? []).map((finding) => ({ ...finding, severity: "warning" }) as const),
  ];
  const isFresh = isCurrent && texts === drafts.texts.value;
  useEffect(() => {
    if (isFresh) editor?.mark(marks.filter(({ file }) => file === scripts[chosen]?.name));
  }, [editor, chosen, isFresh, JSON.stringify(marks)]);

  function goTo(place: Fault) {
    const index = scripts.findIndex(({ name }) => name === place.file);
    if (index < 0) return;
    drafts.chosen.value = index;
    editor?.open(index, drafts.texts.value[index] ?? "");
    editor?.goTo(place);
  }

  if (unloaded)
    return (
      <Empty icon="script" title="There is no script to show">
        {unloaded.message}
      </Empty>
    );
  return (
    <div class="split script">
      <section class="source" aria-label="Source">
        <div class="toolbar">
          <Switch
            label="Files"
            options={scripts.map(({ name }, i) => [
              i,
              fileName(name) + (drafts.isDraft(i) ? " •" : ""),
            ])}
            value={chosen}
            onChange={(index) => (drafts.chosen.value = index)}
          />
          <span class="faint grow">{drafts.isWritten.value && "Written from the world"}</span>
          {mayEdit.value && (
            <button
              class={drafts.hasDrafts.value && !failure ? "primary" : ""}
              title="Make the world what the script says (Ctrl+Enter)"
              onClick={apply}
            >
              Apply
            </button>
          )}
        </div>
        <div ref={parent} class="code" />
      </section>
      <section class="detail" aria-label="Result" tabIndex={0}>
        {marks.length > 0 && <Marks marks={marks} onChoose={goTo} />}
        {error && lastGood.current && <Problem>{error.message}</Problem>}
        {lastGood.current && <Outcome diff={lastGood.current} isStale={failure !== undefined} />}
        {!isTrusted.value ? (
          <Empty icon="lock" title="Scripts run only with the token">
            Open the URL that the program printed.
          </Empty>
        ) : (
          !answer && !lastGood.current && <Awaited error={error} />
        )}
      </section>
    </div>
  );
}
