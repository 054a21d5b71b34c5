// Saving, with the questions that it may raise.
import { signal } from "@preact/signals";
import { useState } from "preact/hooks";

import { ask, Refusal } from "../api/client";
import type { Saving } from "../api/types";
import { applyDrafts, hasDrafts } from "../script/drafts";
import { Dialog } from "../ui/dialog";
import { view } from "./navigation";
import { complain, edit, isOver, notify, status } from "./session";

/** With a warning, the program wants another name or leave to overwrite. */
const question = signal<{ warning?: string }>();

async function write(saving: Saving): Promise<void> {
  const endsMerge =
    status.value?.endsWhenMerged && !saving.file && !(await ask("conflicts", {})).total;
  await edit("save", saving);
  isOver.value = endsMerge === true;
  notify(status.value?.heads ? "Committed." : `Saved${saving.file ? ` as ${saving.file}` : ""}.`);
}

async function start(): Promise<void> {
  // A field gives up what has been typed in it when it loses the focus.
  const focused = document.activeElement;
  if (focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement) {
    focused.blur();
    focused.focus();
  }
  if (view.value === "script" && hasDrafts.value) await applyDrafts();
  if (status.value?.heads) {
    question.value = {};
    return;
  }
  await write({}).catch((thrown: unknown) => {
    if (!(thrown instanceof Refusal && thrown.status === 409)) throw thrown;
    question.value = { warning: thrown.fault.message };
  });
}

export function save(): void {
  start().catch(complain);
}

function Questions({ warning }: { warning?: string }) {
  const stem = /([^/\\ ]+?)(\.\w+)?$/.exec(status.value?.title ?? "")?.[1] ?? "world";
  const [text, setText] = useState(warning ? `${stem}-edited.flecs` : "");
  const submit = (choice: string) =>
    write(!warning ? { message: text } : choice ? { overwrite: true } : { file: text });
  return (
    <Dialog
      title={warning ? "Where should this go?" : "Commit"}
      onClose={() => (question.value = undefined)}
      onSubmit={submit}
      buttons={
        <>
          <button class="primary">{warning ? "Save under this name" : "Commit"}</button>
          {warning && (
            <button class="danger" value="overwrite" formNoValidate>
              Overwrite
            </button>
          )}
        </>
      }
    >
      {warning && <p>{warning}</p>}
      <label class="stacked">
        {warning ? "Another file, in the same folder" : "Message"}
        <input required value={text} onInput={(event) => setText(event.currentTarget.value)} />
      </label>
    </Dialog>
  );
}

export function SaveDialog() {
  return question.value ? <Questions {...question.value} /> : null;
}
