// The rows of a value, with the editors of the kinds that hold other values.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import type { Layout, Member, Value } from "../api/types";
import { IconButton } from "../ui/controls";
import { count, plainName } from "../ui/words";
import { type Slot, useEditing } from "./editing";
import { TextField } from "./fields";
import { Choice, Scalar } from "./scalars";
import {
  areSame,
  describeKind,
  entriesOf,
  freshKey,
  freshValue,
  isNumber,
  itemsOf,
} from "./values";

const ITEMS_AT_FIRST = 20;

function memberSlot(slot: Slot, member: Member): Slot {
  return {
    layout: member.layout,
    member,
    value: entriesOf(slot.value)[member.name] ?? null,
    baseValue: entriesOf(slot.baseValue)[member.name],
    at: [...slot.at, member.name],
    path: slot.path ? `${slot.path}.${member.name}` : member.name,
  };
}

function itemSlot(slot: Slot, layout: Layout, index: number): Slot {
  const value = itemsOf(slot.value)[index] ?? null;
  const path = slot.layout.kind === "option" ? slot.path : `${slot.path}[${index}]`;
  return { layout, member: slot.member, value, at: [...slot.at, index], path };
}

function holdsOthers({ kind }: Layout): boolean {
  return ["struct", "union", "array", "vector", "option", "map"].includes(kind);
}

/** A few plain numbers, such as a point or a colour, go side by side. */
function partsInOneRow(slot: Slot): [string, Slot][] | undefined {
  const { kind, members = [], element, count = 0 } = slot.layout;
  const isPlain = (layout: Layout, member?: Member) =>
    isNumber(layout.kind) && !member?.min && !member?.max;
  if (kind === "struct" && members.length <= 4 && members.every((m) => isPlain(m.layout, m))) {
    return members.map((member) => [member.name, memberSlot(slot, member)]);
  }
  if (kind === "array" && element && count <= 4 && isPlain(element, slot.member)) {
    return itemsOf(slot.value).map((_, index) => ["", itemSlot(slot, element, index)]);
  }
  return undefined;
}

/** What stands beside the name of a value that holds others. */
function Summary({ slot, label }: { slot: Slot; label: string }) {
  const editing = useEditing();
  const { kind, members = [], key, element } = slot.layout;
  const items = itemsOf(slot.value);
  const fresh = () => (element ? freshValue(element, slot.member) : null);
  const set = (value: Value) => editing.set(slot.at, value);
  if (kind === "union") {
    const choose = (name: string) => {
      const member = members.find((member) => member.name === name);
      return set({ [name]: member ? freshValue(member.layout, member) : null });
    };
    const options = members.map(({ name }) => name);
    const [value = ""] = Object.keys(entriesOf(slot.value));
    return <Choice {...{ label, options, value }} onChange={choose} />;
  }
  if (kind === "option") {
    return (
      <label class="faint">
        <input
          type="checkbox"
          aria-label={`${label} is present`}
          checked={items.length > 0}
          disabled={editing.readOnly}
          onChange={() => void set(items.length ? [] : [fresh()])}
        />
        present
      </label>
    );
  }
  if (kind === "struct") return null;
  const newKey =
    key &&
    freshKey(
      key,
      items.map((entry) => itemsOf(entry)[0]),
    );
  const mayGrow = kind !== "array" && !editing.readOnly;
  return (
    <>
      <span class="faint">
        {key ? count(items.length, "entry", "entries") : count(items.length, "item")}
      </span>
      {mayGrow && (!key || newKey !== undefined) && (
        <IconButton
          icon="plus"
          label={`Add to ${label}`}
          onClick={() => void set([...items, newKey === undefined ? fresh() : [newKey, fresh()]])}
        />
      )}
      {mayGrow && key?.kind === "entity" && (
        <TextField
          label={`New key of ${label}`}
          placeholder="The path of a new key"
          value=""
          readOnly={false}
          onCommit={(path) => set([...items, [path, fresh()]])}
        />
      )}
    </>
  );
}

function Items({ slot, element }: { slot: Slot; element: Layout }) {
  const editing = useEditing();
  const [shown, setShown] = useState(ITEMS_AT_FIRST);
  const { kind, key } = slot.layout;
  const items = itemsOf(slot.value);
  const remover = (index: number) =>
    (kind === "vector" || key) &&
    !editing.readOnly && (
      <IconButton
        icon="close"
        label={`Remove ${slot.path}[${index}]`}
        onClick={() => void editing.set(slot.at, items.toSpliced(index, 1))}
      />
    );
  const rows = items.slice(0, shown).map((_, index) => {
    const item = itemSlot(slot, element, index);
    if (!key) {
      const name = kind === "option" ? "value" : `${index}`;
      return <Row key={index} name={name} slot={item} action={remover(index)} />;
    }
    const half = (layout: Layout, side: number, name: string): Slot => ({
      layout,
      value: itemsOf(item.value)[side] ?? null,
      at: [...item.at, side],
      path: `${item.path}.${name}`,
    });
    return (
      <div key={index} class="entry">
        <Row name="key" slot={half(key, 0, "key")} action={remover(index)} />
        <Row name="value" slot={half(element, 1, "value")} />
      </div>
    );
  });
  return (
    <>
      {rows}
      {items.length > shown && (
        <button class="small" onClick={() => setShown(shown * 5)}>
          Show more of the {items.length.toLocaleString("en")}
        </button>
      )}
    </>
  );
}

function Inside({ slot }: { slot: Slot }) {
  const { members = [], element } = slot.layout;
  if (element) return <Items slot={slot} element={element} />;
  const present = entriesOf(slot.value);
  return (
    <>
      {members.map(
        (member) =>
          Object.hasOwn(present, member.name) && (
            <Row key={member.name} name={member.name} slot={memberSlot(slot, member)} />
          ),
      )}
    </>
  );
}

function Row({ name, slot, action }: { name: string; slot: Slot; action?: ComponentChildren }) {
  const editing = useEditing();
  const { layout, member, baseValue, at } = slot;
  const label = slot.path || "value";
  const isNested = holdsOthers(layout);
  const sideBySide = isNested ? partsInOneRow(slot) : undefined;
  const isOverridden = baseValue !== undefined && !areSame(baseValue, slot.value);
  const origin = baseValue === undefined ? "" : isOverridden ? "overridden" : "as-base";
  const base = plainName(editing.base ?? "");
  const hint = [describeKind(layout, member), origin === "as-base" && `as in ${base}`];
  return (
    <>
      <div class={`field ${origin}`}>
        <span class="label" title={hint.filter(Boolean).join(" · ")}>
          {name}
          {at.at(-1) === member?.name && member?.sync && <small>{member.sync}</small>}
        </span>
        <span class="editor">
          {sideBySide?.map(([prefix, part]) => (
            <span key={part.path} class="axis">
              {prefix && <small>{prefix}</small>}
              <Scalar slot={part} label={part.path} />
            </span>
          )) ??
            (isNested ? (
              <Summary slot={slot} label={label} />
            ) : (
              <Scalar slot={slot} label={label} />
            ))}
        </span>
        <span class="actions">
          {isOverridden && !editing.readOnly && (
            <IconButton
              class="reset"
              icon="reset"
              label={`Set ${label} as in ${base}`}
              onClick={() => void editing.set(at, baseValue)}
            />
          )}
          {action}
          {editing.blame && at.every((step) => typeof step === "string") && (
            <IconButton
              class="quiet"
              icon="history"
              label={`Blame ${label}`}
              onClick={() => editing.blame?.(slot.path)}
            />
          )}
        </span>
      </div>
      {isNested && !sideBySide && (
        <div class="fields inside">
          <Inside slot={slot} />
        </div>
      )}
    </>
  );
}

export function Fields({ slot }: { slot: Slot }) {
  return (
    <div class="fields">
      {slot.layout.kind === "struct" ? <Inside slot={slot} /> : <Row name="value" slot={slot} />}
    </div>
  );
}
