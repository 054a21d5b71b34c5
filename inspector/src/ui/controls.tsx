// Small pieces that every view uses.
import type { ComponentChildren } from "preact";

import { Icon, type IconName } from "./icons";

interface IconButtonProps {
  icon: IconName;
  label: string;
  onClick: () => void;
  disabled?: boolean;
  class?: string;
}

/** When disabled it keeps the focus, which a run of undos would otherwise lose at its end. */
export function IconButton({ icon, label, onClick, disabled, class: extra }: IconButtonProps) {
  return (
    <button
      type="button"
      class={`icon-button ${extra ?? ""}`}
      title={label}
      aria-label={label}
      aria-disabled={disabled}
      onClick={disabled ? undefined : onClick}
    >
      <Icon name={icon} />
    </button>
  );
}

interface SwitchProps<T> {
  label: string;
  options: readonly (readonly [T, string])[];
  value: T;
  onChange: (value: T) => void;
}

export function Switch<T extends string | number>(props: SwitchProps<T>) {
  return (
    <div class="switch" role="group" aria-label={props.label}>
      {props.options.map(([value, text]) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === props.value}
          onClick={() => props.onChange(value)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

interface EmptyProps {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}

export function Empty({ icon, title, children }: EmptyProps) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Problem({ children }: { children: string }) {
  return (
    <p class="problem" role="alert">
      <Icon name="warning" />
      <span>{children}</span>
    </p>
  );
}

/** What stands in the place of an answer that has not come. */
export function Awaited({ error }: { error: Error | undefined }) {
  return error ? <Problem>{error.message}</Problem> : <p class="awaited">Working it out…</p>;
}

interface PagerProps {
  offset: number;
  size: number;
  total: number;
  onChange: (offset: number) => void;
}

export function Pager({ offset, size, total, onChange }: PagerProps) {
  if (total <= size && !offset) return null;
  const end = Math.min(offset + size, total);
  return (
    <div class="pager">
      <IconButton
        icon="left"
        label="Previous page"
        disabled={!offset}
        onClick={() => onChange(Math.max(0, Math.min(offset, total) - size))}
      />
      {Math.min(offset + 1, end).toLocaleString("en")}–{end.toLocaleString("en")} of{" "}
      {total.toLocaleString("en")}
      <IconButton
        icon="right"
        label="Next page"
        disabled={end >= total}
        onClick={() => onChange(end)}
      />
    </div>
  );
}
