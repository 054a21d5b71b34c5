// The frame around the views.
import type { ComponentChildren, FunctionComponent } from "preact";
import { useEffect, useState } from "preact/hooks";

import { DiffView } from "../diff/view";
import { EntitiesView } from "../entities/view";
import { HistoryView } from "../history/view";
import { ReferencesView } from "../references/view";
import { ScriptView } from "../script/view";
import { StorageView } from "../storage/view";
import { Empty, IconButton } from "../ui/controls";
import { recoverFocus } from "../ui/focus";
import { Icon, type IconName } from "../ui/icons";
import { Bar } from "./bar";
import { onShortcut, ShortcutList } from "./keys";
import { go, view, type ViewName } from "./navigation";
import { SaveDialog } from "./save";
import { attempt, isOver, mayEdit, notice, outage, past, status } from "./session";

const views: Record<ViewName, FunctionComponent> = {
  entities: EntitiesView,
  script: ScriptView,
  diff: DiffView,
  history: HistoryView,
  storage: StorageView,
  references: ReferencesView,
};

function Banner(props: { tone: string; icon: IconName; children: ComponentChildren }) {
  return (
    <div class={`banner ${props.tone}`} role={props.tone === "bad" ? "alert" : "status"}>
      <Icon name={props.icon} />
      {props.children}
    </div>
  );
}

function Banners() {
  const { failure, mode, undo } = status.value ?? {};
  return (
    <section aria-label="Notices">
      {outage.value && (
        <Banner tone="bad" icon="warning">
          <p>No news from the program: {outage.value}. The page keeps trying.</p>
        </Banner>
      )}
      {failure && (
        <Banner tone="bad" icon="warning">
          <div>
            <strong>This world could not be loaded.</strong>
            <pre>{failure}</pre>
          </div>
          {view.value !== "script" && /\.flecs:\d/.test(failure) && (
            <button onClick={() => go("script")}>Open the script</button>
          )}
        </Banner>
      )}
      {past.value && ["entities", "storage"].includes(view.value) && (
        <Banner tone="past" icon="history">
          <p>
            The world as it was at <strong>{past.value.label}</strong>
          </p>
          <button onClick={() => (past.value = undefined)}>Back to now</button>
        </Banner>
      )}
      {mode === "play" && mayEdit.value && undo !== undefined && (
        <Banner tone="caution" icon="right">
          <p>Playing. Switching to Edit puts the world back as it was.</p>
          <button onClick={() => attempt("mode", { mode: "edit" })}>Stop and keep changes</button>
        </Banner>
      )}
    </section>
  );
}

const GOOD_NOTICE_TIME = 2500;

function Toast() {
  const shown = notice.value;
  useEffect(() => {
    if (shown?.tone !== "good") return;
    const timer = setTimeout(() => (notice.value = undefined), GOOD_NOTICE_TIME);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toasts" role="status">
      {shown && (
        <div class={`toast ${shown.tone}`}>
          <Icon name={shown.tone === "good" ? "check" : "warning"} />
          <span>{shown.text}</span>
          <IconButton icon="close" label="Dismiss" onClick={() => (notice.value = undefined)} />
        </div>
      )}
    </div>
  );
}

export function App() {
  const [showsKeys, setShowsKeys] = useState(false);
  const title = status.value?.title;
  const View = views[view.value];
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onShortcut(event, () => setShowsKeys(true));
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
  useEffect(() => void (document.title = title ? `${title} · Cairn` : "Cairn"), [title]);
  useEffect(recoverFocus, [View]);

  if (isOver.value) {
    return (
      <main>
        <Empty icon="check" title="The merge is saved">
          Every conflict is resolved. You can close this page.
        </Empty>
      </main>
    );
  }
  return (
    <>
      <Bar onShowKeys={() => setShowsKeys(true)} />
      <Banners />
      <main>{status.value && <View />}</main>
      <Toast />
      <SaveDialog />
      {showsKeys && <ShortcutList onClose={() => setShowsKeys(false)} />}
    </>
  );
}
