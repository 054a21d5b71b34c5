// Fields that show the world's value until something is typed in them.
import { useId, useRef, useState } from "preact/hooks";

import { useAnswer } from "../api/use-answer";
import { past } from "../shell/session";
import { IconButton } from "../ui/controls";
import { visit } from "./selection";

export interface TextFieldProps {
  label: string;
  value: string;
  readOnly: boolean;
  /** On Enter, or on leaving the field. It reports its own failure. */
  onCommit: (text: string) => Promise<unknown>;
  onDraft?: (text: string) => void;
  onKeyDown?: (event: KeyboardEvent) => void;
  /** Shift and Enter then starts a line. */
  isMultiline?: boolean;
  name?: string;
  placeholder?: string;
  /** The id of a datalist. */
  list?: string;
  onPointerDown?: (event: PointerEvent) => void;
}

type Control = HTMLInputElement | HTMLTextAreaElement;

export function TextField(props: TextFieldProps) {
  // A draft that has been sent stays in view until the world's value has had time to follow.
  const [draft, setDraft] = useState<{ text: string; sentOver?: string }>();
  const unsent = useRef<string>(undefined);
  const isShown = draft && (draft.sentOver ?? props.value) === props.value;

  function commit() {
    const text = unsent.current;
    unsent.current = undefined;
    if (text === undefined) return;
    const sent = text === props.value ? undefined : { text, sentOver: props.value };
    const settle = () => setTimeout(() => setDraft((now) => (now === sent ? undefined : now)), 150);
    setDraft(sent);
    if (sent) void props.onCommit(text).finally(settle);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "Enter" && !(props.isMultiline && event.shiftKey)) {
      event.preventDefault();
      commit();
    } else if (event.key === "Escape" && unsent.current !== undefined) {
      event.preventDefault();
      unsent.current = undefined;
      setDraft(undefined);
    } else if (unsent.current === undefined) {
      props.onKeyDown?.(event);
    }
  }

  const shared = {
    "aria-label": props.label,
    "data-settled": draft && draft.sentOver === undefined ? undefined : "",
    name: props.name,
    placeholder: props.placeholder,
    value: isShown ? draft.text : props.value,
    readOnly: props.readOnly,
    spellcheck: false,
    autocomplete: "off",
    onKeyDown,
    onBlur: commit,
    onInput({ currentTarget: { value } }: { currentTarget: Control }) {
      unsent.current = value;
      setDraft({ text: value });
      props.onDraft?.(value);
    },
  };
  return props.isMultiline ? (
    <textarea rows={Math.min(8, shared.value.split("\n").length)} {...shared} />
  ) : (
    <input type="text" list={props.list} onPointerDown={props.onPointerDown} {...shared} />
  );
}

interface EntityFieldProps extends Pick<TextFieldProps, "label" | "name" | "readOnly"> {
  value: string | null;
  onCommit: (path: string | null) => Promise<unknown>;
}

/** A path, with the entities that have such a name as suggestions. */
export function EntityField({ value, onCommit, ...rest }: EntityFieldProps) {
  const list = useId();
  const [typed, setTyped] = useState("");
  const search = typed.slice(typed.lastIndexOf(".") + 1);
  const question = search ? { search, limit: 20, version: past.value?.version } : null;
  const { answer } = useAnswer("entities", question);
  return (
    <span class="entity-field">
      <TextField
        {...rest}
        value={value ?? ""}
        placeholder="none"
        list={rest.readOnly ? undefined : list}
        onDraft={setTyped}
        onCommit={(path) => onCommit(path || null)}
      />
      <datalist id={list}>
        {answer?.entities.map(({ id, path }) => (
          <option key={id} value={path} />
        ))}
      </datalist>
      {value && <IconButton icon="arrow" label={`Go to ${value}`} onClick={() => visit(value)} />}
    </span>
  );
}
