// The editor of a number: type it, drag it, or step it with the arrow keys.
import { useEffect, useRef, useState } from "preact/hooks";

import type { Member, Value } from "../api/types";
import { TextField } from "./fields";
import { type Gesture, startGesture } from "./gesture";
import { describeRange, isReal, limitsOf, parseNumber, textOf } from "./values";

interface NumberFieldProps {
  label: string;
  kind: string;
  member?: Member;
  value: Value;
  readOnly: boolean;
  /** These report their own failures. The second's argument may throw. */
  onMove: (value: Value, gesture: number) => Promise<unknown>;
  onCommit: (parse: () => Value) => Promise<unknown>;
}

/** Pixels that the pointer moves before a press is a drag, and then for each step. */
const DRAG_THRESHOLD = 4;
const PIXELS_PER_STEP = 2;

const scaleOf = (event: MouseEvent | KeyboardEvent) =>
  event.shiftKey ? 10 : event.altKey ? 0.1 : 1;

export function NumberField(props: NumberFieldProps) {
  const { kind, member } = props;
  const [min, max] = limitsOf(kind, member);
  const span = member?.min && member.max ? max - min : Infinity;
  const hasSpan = Number.isFinite(span) && span > 0;
  const step = isReal(kind) ? (hasSpan ? 10 ** Math.round(Math.log10(span / 100)) : 0.1) : 1;

  // While a gesture lasts, the field shows where it has got to, and not the world's last answer.
  const [moved, setMoved] = useState<{ value: number; endedOver?: Value }>();
  const gesture = useRef<{ handle: Gesture; value: number }>(undefined);
  const latest = useRef(props.value);
  latest.current = props.value;
  const shown =
    moved && (moved.endedOver ?? props.value) === props.value ? moved.value : props.value;
  const canStep = !props.readOnly && typeof shown === "number";

  function moveTo(wanted: number) {
    const rounded = isReal(kind) ? Number(wanted.toPrecision(12)) : Math.round(wanted);
    const value = Math.max(min, Math.min(rounded, max));
    gesture.current = { handle: gesture.current?.handle ?? startGesture(props.onMove), value };
    gesture.current.handle.move(value);
    setMoved({ value });
  }

  function end(discard = false) {
    const ended = gesture.current;
    gesture.current = undefined;
    void ended?.handle.end(discard).then(() => {
      if (gesture.current) return;
      const last = discard ? undefined : { value: ended.value, endedOver: latest.current };
      setMoved(last);
      setTimeout(() => setMoved((now) => (now === last ? undefined : now)), 150);
    });
  }
  useEffect(() => end, []);

  function onPointerDown(down: PointerEvent) {
    const input = down.currentTarget as HTMLInputElement;
    if (!canStep || down.button !== 0 || document.activeElement === input) return;
    down.preventDefault();
    input.setPointerCapture(down.pointerId);
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    const finish = (discard: boolean) => {
      listening.abort();
      end(discard);
    };
    const onMove = (event: PointerEvent) => {
      const distance = event.clientX - down.clientX;
      if (!gesture.current && Math.abs(distance) < DRAG_THRESHOLD) return;
      moveTo(shown + Math.round(distance / PIXELS_PER_STEP) * step * scaleOf(event));
    };
    const onUp = () => {
      if (!gesture.current) {
        input.focus();
        input.select();
      }
      finish(false);
    };
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== "Escape") return;
      event.preventDefault();
      finish(true);
    };
    addEventListener("pointermove", onMove, options);
    addEventListener("pointerup", onUp, options);
    addEventListener("pointercancel", () => finish(true), options);
    addEventListener("keydown", onKey, options);
  }

  function onKeyDown(event: KeyboardEvent) {
    const sign = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!sign || !canStep) return;
    event.preventDefault();
    const size = step * scaleOf(event);
    moveTo((gesture.current?.value ?? shown) + sign * (isReal(kind) ? size : Math.ceil(size)));
  }

  const filled = hasSpan && typeof shown === "number" ? (shown - min) / span : undefined;
  const isOutside = typeof shown === "number" && member && (shown < min || shown > max);
  const range = describeRange(member);
  return (
    <span
      class={`number ${canStep ? "draggable" : ""} ${isOutside && range ? "outside" : ""}`}
      style={filled === undefined ? undefined : { "--filled": `${filled * 100}%` }}
      onKeyUp={({ key }) => key.startsWith("Arrow") && end()}
      onFocusOut={() => end()}
    >
      <TextField
        label={props.label}
        value={textOf(shown)}
        readOnly={props.readOnly}
        onPointerDown={onPointerDown}
        onKeyDown={onKeyDown}
        onCommit={(text) => props.onCommit(() => parseNumber(text, kind))}
      />
      {range && <small class="range">{range}</small>}
      {member?.symbol && <small title={member.unit}>{member.symbol}</small>}
    </span>
  );
}
