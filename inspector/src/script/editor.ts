// CodeMirror, set up for scripts. It is loaded when it is first needed.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Text } from "@codemirror/state";
import * as cm from "@codemirror/view";

import type { Fault } from "../api/types";
import { flecsScript, highlighting } from "./language";

export interface Mark extends Fault {
  severity: "error" | "warning";
}

export interface Editor {
  /** Shows a script, with its own undo history and cursor if its text is still the same. */
  open(index: number, text: string): void;
  mark(marks: Mark[]): void;
  goTo(place: Fault): void;
  close(): void;
}

interface Handlers {
  isReadOnly: boolean;
  onChange: (index: number, text: string) => void;
  onApply: () => void;
}

const BYTE_ORDER_MARK = "\uFEFF";

/** The editor works without a file's byte order mark and line endings, which are put back. */
function formOf(text: string) {
  const mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const ending = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  return {
    doc: text.slice(mark.length),
    spell: (doc: Text) => mark + doc.sliceString(0, doc.length, ending),
  };
}

/** A column counts characters, of which some take two places in a string. */
function offsetOf(doc: Text, { line = 1, column = 1 }: Fault): number {
  const { from, text } = doc.line(Math.min(line, doc.lines));
  return (
    from +
    Array.from(text)
      .slice(0, column - 1)
      .join("").length
  );
}

function diagnosticOf(state: EditorState, mark: Mark): Diagnostic {
  const from = offsetOf(state.doc, mark);
  const next = Math.min(from + 1, state.doc.lineAt(from).to);
  const to = state.wordAt(next)?.to ?? next;
  return { from, to, severity: mark.severity, message: mark.message };
}

/** Several lines that come as one input, as dictation gives them, can be misread from the DOM. */
const wholeInsertions = cm.EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || !data?.includes("\n") || view.state.readOnly) return false;
    view.dispatch(view.state.replaceSelection(data), { scrollIntoView: true, userEvent: "input" });
    return true;
  },
});

const kept = new Map<number, { text: string; state: EditorState }>();

function newState(index: number, text: string, handlers: Handlers): EditorState {
  const { doc, spell } = formOf(text);
  const apply = () => (handlers.onApply(), true);
  return EditorState.create({
    doc,
    extensions: [
      cm.lineNumbers(),
      lintGutter(),
      cm.highlightActiveLine(),
      cm.highlightSpecialChars(),
      wholeInsertions,
      history(),
      indentOnInput(),
      bracketMatching(),
      flecsScript,
      syntaxHighlighting(highlighting),
      cm.keymap.of([{ key: "Mod-Enter", run: apply }, indentWithTab]),
      cm.keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      cm.EditorView.contentAttributes.of({ "aria-label": "Script", tabindex: "0" }),
      EditorState.readOnly.of(handlers.isReadOnly),
      cm.EditorView.updateListener.of(({ state, docChanged }) => {
        const now = docChanged ? spell(state.doc) : (kept.get(index)?.text ?? text);
        kept.set(index, { text: now, state });
        if (docChanged) handlers.onChange(index, now);
      }),
    ],
  });
}

export function createEditor(parent: HTMLElement, handlers: Handlers): Editor {
  const view = new cm.EditorView({ parent });
  return {
    open(index, text) {
      const known = kept.get(index);
      const state = known?.text === text ? known.state : newState(index, text, handlers);
      kept.set(index, { text, state });
      if (state !== view.state) view.setState(state);
    },
    mark(marks) {
      const diagnostics = marks.map((mark) => diagnosticOf(view.state, mark));
      view.dispatch(setDiagnostics(view.state, diagnostics));
    },
    goTo(place) {
      const anchor = offsetOf(view.state.doc, place);
      view.dispatch({ selection: { anchor }, scrollIntoView: true });
      view.focus();
    },
    close: () => view.destroy(),
  };
}
