// The editors of the kinds that hold no other values.
import { useRef } from "preact/hooks";

import type { Value } from "../api/types";
import { complain, status } from "../shell/session";
import { bytes, shortCid } from "../ui/words";
import { type Slot, useEditing } from "./editing";
import { EntityField, TextField } from "./fields";
import { NumberField } from "./number";
import { entriesOf, isNumber, itemsOf, textOf } from "./values";

function Bitmask({ slot, label }: { slot: Slot; label: string }) {
  const editing = useEditing();
  const flags = itemsOf(slot.value);
  const unnamed = flags.filter((flag) => typeof flag !== "string");
  const toggle = (flag: Value) =>
    editing.set(slot.at, flags.includes(flag) ? flags.filter((f) => f !== flag) : [...flags, flag]);
  return (
    <span class="flags" role="group" aria-label={label}>
      {[...(slot.layout.constants ?? []), ...unnamed].map((flag) => (
        <label key={textOf(flag)}>
          <input
            type="checkbox"
            checked={flags.includes(flag)}
            disabled={editing.readOnly}
            onChange={() => void toggle(flag)}
          />
          {textOf(flag)}
        </label>
      ))}
    </span>
  );
}

interface ChoiceProps {
  label: string;
  options: string[];
  value: string;
  onChange: (option: string) => Promise<void>;
}

export function Choice({ label, options, value, onChange }: ChoiceProps) {
  return (
    <select
      aria-label={label}
      value={value}
      disabled={useEditing().readOnly}
      onChange={(event) => void onChange(event.currentTarget.value)}
    >
      {!options.includes(value) && <option disabled>{value}</option>}
      {options.map((option) => (
        <option key={option} value={option}>
          {option}
        </option>
      ))}
    </select>
  );
}

function parseHex(text: string): Value {
  const digits = text.replace(/\s/g, "");
  if (!/^([\da-f]{2})*$/i.test(digits)) throw new Error("Bytes are pairs of hexadecimal digits");
  return { $bytes: digits };
}

/** In hexadecimal, this much still fits a request. */
const LARGEST_FILE = 30 * 2 ** 20;

async function readBlob(file: File): Promise<Value> {
  if (file.size > LARGEST_FILE) throw new Error(`A file here has at most ${bytes(LARGEST_FILE)}`);
  const pairs = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
  const data = new Uint8Array(await file.arrayBuffer());
  return { $bytes: Array.from(data, (byte) => pairs[byte]).join("") };
}

function BlobField({ slot: { value, at }, label }: { slot: Slot; label: string }) {
  const editing = useEditing();
  const picker = useRef<HTMLInputElement>(null);
  function onChange({ currentTarget }: { currentTarget: HTMLInputElement }) {
    const file = currentTarget.files?.[0];
    if (file) readBlob(file).then((blob) => editing.set(at, blob), complain);
    currentTarget.value = "";
  }
  return (
    <>
      <code title={textOf(value)}>{value ? shortCid(textOf(value)) : "empty"}</code>
      <input ref={picker} type="file" hidden onChange={onChange} />
      {!editing.readOnly && status.value?.takesBlobs && (
        <button
          class="small"
          aria-label={`Choose a file for ${label}`}
          onClick={() => picker.current?.click()}
        >
          Choose a file
        </button>
      )}
      {!editing.readOnly && value && (
        <button
          class="small"
          aria-label={`Clear ${label}`}
          onClick={() => void editing.set(at, null)}
        >
          Clear
        </button>
      )}
    </>
  );
}

export function Scalar({ slot, label }: { slot: Slot; label: string }) {
  const editing = useEditing();
  const { layout, value, at } = slot;
  const { readOnly } = editing;
  const set = (next: Value | (() => Value), gesture?: number) => editing.set(at, next, gesture);
  const text = (shown: string, parse: (typed: string) => Value, placeholder?: string) => (
    <TextField
      {...{ label, readOnly, placeholder }}
      isMultiline
      value={shown}
      onCommit={(typed) => set(() => parse(typed))}
    />
  );

  if (isNumber(layout.kind)) {
    const shared = { label, value, readOnly, kind: layout.kind, member: slot.member };
    return <NumberField {...shared} onMove={set} onCommit={set} />;
  }
  // A string that is not UTF-8 comes as bytes too.
  if (layout.kind === "bytes" || (layout.kind === "string" && "$bytes" in entriesOf(value))) {
    return text(textOf(value).replace(/..(?!$)/g, "$& "), parseHex, "hexadecimal");
  }
  switch (layout.kind) {
    case "bool":
      return (
        <input
          type="checkbox"
          aria-label={label}
          checked={value === true}
          disabled={readOnly}
          onChange={() => void set(!value)}
        />
      );
    case "string":
      return text(textOf(value), (typed) => typed, value === null ? "unset" : undefined);
    case "enum":
      return (
        <Choice
          label={label}
          options={layout.constants ?? []}
          value={textOf(value)}
          onChange={set}
        />
      );
    case "bitmask":
      return <Bitmask slot={slot} label={label} />;
    case "entity":
      return <EntityField {...{ label, readOnly }} value={textOf(value) || null} onCommit={set} />;
    case "id": {
      const [first = null, second = null] = itemsOf(value).map(textOf);
      const setPair = (a: string | null, b: string | null) => set(a && (b ? [a, b] : [a]));
      return (
        <>
          <EntityField
            {...{ label, readOnly }}
            value={first}
            onCommit={(a) => setPair(a, second)}
          />
          <EntityField
            label={`${label} target`}
            readOnly={readOnly || !first}
            value={second}
            onCommit={(b) => setPair(first, b)}
          />
        </>
      );
    }
    case "blob":
      return <BlobField slot={slot} label={label} />;
    case "any":
      return text(JSON.stringify(value), (typed) => JSON.parse(typed) as Value, "JSON");
    default:
      return <span class="faint">Not described, and so not shown</span>;
  }
}
