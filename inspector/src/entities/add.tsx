// "Add component": what the registry offers, or any tag or pair by its path.
import { useId, useState } from "preact/hooks";

import type { Entity } from "../api/types";
import { useAnswer } from "../api/use-answer";
import { edit, notify } from "../shell/session";
import { Awaited } from "../ui/controls";
import { Dialog } from "../ui/dialog";

interface Offer {
  name: string;
  component: string;
  target?: string;
  kind: string;
}

function offerTyped(text: string): Offer {
  const [, component, target] = /^\(\s*(.+?)\s*,\s*(.+?)\s*\)?$/.exec(text) ?? [];
  return { name: text, component: component ?? text, target, kind: target ? "pair" : "by path" };
}

export function AddDialog({ entity, onClose }: { entity: Entity; onClose: () => void }) {
  const { answer, error } = useAnswer("components", {});
  const [text, setText] = useState("");
  const [cursor, setCursor] = useState(0);
  const list = useId();
  const typed = text.trim();
  const isOwned = ({ component }: Offer) =>
    entity.parts.some((part) => part.component === component && !part.target && !part.inherited);
  const offers: Offer[] = (answer?.components ?? [])
    .filter((offer) => offer.name.toLowerCase().includes(typed.toLowerCase()) && !isOwned(offer))
    .sort(
      (a, b) => +(b.name === typed) - +(a.name === typed) || a.name.localeCompare(b.name, "en"),
    );
  if (typed && offers[0]?.name !== typed) offers.push(offerTyped(typed));

  async function add(choice: string) {
    const { component, target } = offers[choice ? Number(choice) : cursor] ?? offerTyped(typed);
    const { warning } = await edit("add", { entity: `#${entity.id}`, component, target });
    if (warning) notify(warning.message, "bad");
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !offers.length) return;
    event.preventDefault();
    const next = (cursor + step + offers.length) % offers.length;
    setCursor(next);
    document.getElementById(`${list}-${next}`)?.scrollIntoView({ block: "nearest" });
  }

  return (
    <Dialog title="Add component" onClose={onClose} onSubmit={add}>
      <input
        role="combobox"
        aria-label="Component"
        aria-expanded
        aria-controls={list}
        aria-activedescendant={offers.length ? `${list}-${cursor}` : undefined}
        placeholder="A component, a tag, or (Relationship, target)"
        spellcheck={false}
        value={text}
        onKeyDown={onKeyDown}
        onInput={(event) => {
          setText(event.currentTarget.value);
          setCursor(0);
        }}
      />
      {/* Enter presses a form's first button, which so must be the one that follows the cursor. */}
      <button hidden />
      {!answer && <Awaited error={error} />}
      <div id={list} class="offers" role="listbox" aria-label="Components">
        {offers.map((offer, index) => (
          <button
            key={offer.name}
            id={`${list}-${index}`}
            role="option"
            aria-selected={index === cursor}
            tabIndex={-1}
            value={index}
          >
            {offer.name}
            <small>{offer.kind}</small>
          </button>
        ))}
      </div>
    </Dialog>
  );
}
