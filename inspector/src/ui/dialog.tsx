// A modal form. The browser keeps the focus inside it, and gives it back afterwards.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

import { asError } from "../api/client";
import { IconButton, Problem } from "./controls";

interface DialogProps {
  title: string;
  onClose: () => void;
  /** Given the value of the button that was pressed. The dialog closes unless it throws. */
  onSubmit?: (choice: string) => Promise<unknown>;
  buttons?: ComponentChildren;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, onSubmit, buttons, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [problem, setProblem] = useState<string>();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, select, .primary")?.focus();
    return () => dialog?.close();
  }, []);

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const choice = event.submitter instanceof HTMLButtonElement ? event.submitter.value : "";
    onSubmit?.(choice).then(onClose, (thrown: unknown) => setProblem(asError(thrown).message));
  }

  return (
    <dialog ref={element} aria-labelledby={titleId} onCancel={onClose}>
      <form onSubmit={submit}>
        <header>
          <h2 id={titleId}>{title}</h2>
          <IconButton icon="close" label="Close" onClick={onClose} />
        </header>
        {children}
        {problem && <Problem>{problem}</Problem>}
        {buttons && <footer>{buttons}</footer>}
      </form>
    </dialog>
  );
}
