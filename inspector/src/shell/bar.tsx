// The bar at the top: the views, the root, and what acts on the whole world.
import { useEffect } from "preact/hooks";

import { useAnswer } from "../api/use-answer";
import { hasDrafts } from "../script/drafts";
import { IconButton, Switch } from "../ui/controls";
import { Icon } from "../ui/icons";
import { toggleTheme } from "../ui/theme";
import { shortCid } from "../ui/words";
import { view, viewNames } from "./navigation";
import { save } from "./save";
import { attempt, complain, isOver, mayEdit, notify, revision, status } from "./session";

/** The root is in every view, and may mean hashing all that moves, so it rests longer. */
const ROOT_REST_FACTOR = 20;

function Root({ root, error }: { root?: string; error?: Error }) {
  async function copy(text: string) {
    await navigator.clipboard.writeText(text);
    notify("The root is copied.");
  }
  return (
    <button
      class="root"
      title={root ? `${root}\nClick to copy` : error?.message}
      onClick={() => (root ? void copy(root).catch(complain) : error && complain(error))}
    >
      <span>root</span>
      <code>{root ? shortCid(root) : error ? "none" : "…"}</code>
    </button>
  );
}

function Editing({ isUnsaved }: { isUnsaved: boolean }) {
  const { mode, undo, redo, saves, heads } = status.value ?? {};
  const isPlaying = mode === "play";
  const label = (verb: string, step?: string | null) => (step ? `${verb}: ${step}` : verb);
  return (
    <>
      {mode && (
        <Switch
          label="Mode"
          options={[
            ["edit", "Edit"],
            ["play", "Play"],
          ]}
          value={mode}
          onChange={(next) =>
            attempt("mode", { mode: next, discard: next === "edit" && undo !== undefined })
          }
        />
      )}
      {undo !== undefined && (
        <div class="pair">
          <IconButton
            icon="undo"
            label={label("Undo", undo)}
            disabled={undo === null || isPlaying}
            onClick={() => attempt("undo", {})}
          />
          <IconButton
            icon="redo"
            label={label("Redo", redo)}
            disabled={redo === null || isPlaying}
            onClick={() => attempt("redo", {})}
          />
        </div>
      )}
      {saves && (
        <button
          class={isUnsaved ? "primary" : ""}
          title={isUnsaved ? "There are unsaved changes" : undefined}
          onClick={save}
        >
          {heads ? "Commit" : "Save"}
        </button>
      )}
    </>
  );
}

export function Bar({ onShowKeys }: { onShowKeys: () => void }) {
  const { answer, error } = useAnswer("root", {}, revision.value, ROOT_REST_FACTOR);
  const { title, baseline, saves, allowsEdits } = status.value ?? {};
  const isChanged = Boolean(baseline && answer && baseline !== answer.root);
  const isUnsaved = saves === true && (isChanged || (hasDrafts.value && view.value === "script"));

  // A served world keeps its edits when the page closes, but a script's text is only here.
  const isAtRisk = hasDrafts.value || (IS_PLAYGROUND && isUnsaved);
  useEffect(() => {
    const warn = (event: Event) => isAtRisk && !isOver.value && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isAtRisk]);

  return (
    <header class="bar">
      <h1>
        <img src="icon.svg" alt="Cairn" width="20" height="20" />
        <span title={title ?? undefined}>{title ?? "Cairn"}</span>
      </h1>
      <nav aria-label="Views">
        {viewNames.map((name) => (
          <a key={name} href={`#${name}`} aria-current={view.value === name ? "page" : undefined}>
            <Icon name={name} />
            {name.charAt(0).toUpperCase() + name.slice(1)}
            {name === "script" && hasDrafts.value && <span class="dot" title="Not applied" />}
          </a>
        ))}
      </nav>
      <div class="tools">
        <Root root={answer?.root} error={error} />
        {mayEdit.value && <Editing isUnsaved={isUnsaved} />}
        {status.value && !mayEdit.value && (
          <span
            class="badge"
            title={
              allowsEdits ? "Edits need the URL that was printed" : "The program allows no edits"
            }
          >
            <Icon name="lock" />
            Read-only
          </span>
        )}
        <div class="pair">
          <IconButton icon="theme" label="Light or dark" onClick={toggleTheme} />
          <IconButton
            class="wide-only"
            icon="keys"
            label="Keyboard shortcuts"
            onClick={onShowKeys}
          />
        </div>
      </div>
    </header>
  );
}
