// The shortcuts that work in every view, and the list of all of them.
import { Dialog } from "../ui/dialog";
import { go, viewNames } from "./navigation";
import { save } from "./save";
import { attempt, mayEdit, notice, status } from "./session";

/** Whether the element takes typed characters. */
function takesText(target: EventTarget | null): target is HTMLElement {
  const typed = "input:not([type=checkbox], [type=range]), textarea, select, [contenteditable]";
  return target instanceof HTMLElement && target.matches(typed);
}

function actionFor(event: KeyboardEvent, showList: () => void): (() => void) | undefined {
  const key = event.key.toLowerCase();
  const isTyping = takesText(event.target);
  if (event.ctrlKey || event.metaKey) {
    // A field that shows the world's value has no typing of its own to undo.
    const undoesWorld = !isTyping || event.target.matches("[data-settled], select");
    const route = key === "y" || event.shiftKey ? "redo" : "undo";
    if (!mayEdit.value || event.altKey) return undefined;
    if (key === "s" && status.value?.saves) return save;
    const isAsked = (key === "z" || key === "y") && undoesWorld;
    return isAsked && status.value?.undo !== undefined ? () => attempt(route, {}) : undefined;
  }
  if (key === "escape" && notice.value) return () => (notice.value = undefined);
  if (isTyping || event.altKey) return undefined;
  const name = viewNames[Number(key) - 1];
  if (name) return () => go(name);
  if (key === "/") return () => document.querySelector<HTMLElement>("[type=search]")?.focus();
  return key === "?" ? showList : undefined;
}

export function onShortcut(event: KeyboardEvent, showList: () => void): void {
  if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
  const action = actionFor(event, showList);
  if (action) {
    event.preventDefault();
    action();
  }
}

const shortcuts = {
  Anywhere: [
    ["1 … 6", "Go to a view"],
    ["Ctrl Z", "Undo; with Shift, redo"],
    ["Ctrl S", "Save"],
  ],
  Entities: [
    ["/", "Search"],
    ["↑ ↓ ← →", "Move, close and open"],
    ["Enter", "Go to the components; Esc comes back"],
    ["N", "New child"],
    ["F2", "Rename"],
    ["M", "Move to another parent"],
    ["Delete", "Delete"],
  ],
  Numbers: [
    ["↑ ↓", "Step; with Shift by ten, with Alt by a tenth"],
    ["Esc", "Take back the typing, or the drag"],
  ],
  Script: [
    ["Ctrl Enter", "Apply to the world"],
    ["F8", "Next problem"],
    ["Esc Tab", "Leave the editor"],
  ],
  "History and References": [["↑ ↓", "Previous and next"]],
};

export function ShortcutList({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      {Object.entries(shortcuts).map(([place, rows]) => (
        <section key={place} class="shortcuts">
          <h3>{place}</h3>
          {rows.map(([keys = "", effect]) => (
            <p key={keys}>
              <span>
                {keys.split(" ").map((key) => (key === "…" ? "–" : <kbd key={key}>{key}</kbd>))}
              </span>
              {effect}
            </p>
          ))}
        </section>
      ))}
    </Dialog>
  );
}
