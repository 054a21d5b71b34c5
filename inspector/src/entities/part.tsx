// The card of one component.
import { useState } from "preact/hooks";

import { asError, Refusal } from "../api/client";
import type { Entity, Layout, Part } from "../api/types";
import { blame } from "../shell/navigation";
import { attempt, edit, heads, past } from "../shell/session";
import { IconButton, Problem } from "../ui/controls";
import { partName, plainName } from "../ui/words";
import { type Editing, EditingContext } from "./editing";
import { Fields } from "./nested";
import { visit } from "./selection";

interface PartCardProps {
  entity: Entity;
  part: Part;
  layout: Layout;
  mayEdit: boolean;
}

/** The card says which entity and component it is. */
function causeOf(thrown: unknown): string {
  if (!(thrown instanceof Refusal)) return asError(thrown).message;
  return [thrown.fault.member, thrown.fault.message].filter(Boolean).join(": ");
}

export function PartCard({ entity, part, layout, mayEdit }: PartCardProps) {
  const [problem, setProblem] = useState<string>();
  const { component, target, inherited, overrides } = part;
  const subject = { entity: `#${entity.id}`, component, target };
  const name = partName(part);
  const base = inherited ?? overrides?.base;

  const editing: Editing = {
    readOnly: !mayEdit,
    base: overrides?.base,
    async set(at, given, gesture) {
      try {
        const value = typeof given === "function" ? given() : given;
        setProblem((await edit("set", { ...subject, at, value, gesture })).warning?.message);
      } catch (thrown) {
        setProblem(causeOf(thrown));
      }
    },
  };
  if (heads.value !== undefined && !past.value) {
    const owner = inherited ?? entity.path;
    editing.blame = (member) =>
      blame({ entity: owner, component, target, member: member || undefined });
  }

  return (
    <section class={inherited ? "card inherited" : "card"} aria-label={name}>
      <header>
        <h2>{name}</h2>
        {base && (
          <button
            class={inherited ? "badge inherited" : "badge"}
            title={inherited ? "An edit gives this entity its own copy" : undefined}
            onClick={() => visit(base)}
          >
            {inherited ? "inherited from" : "overrides"} {plainName(base)}
          </button>
        )}
        {[layout.sync, layout.merge].map(
          (mode) =>
            mode && (
              <span key={mode} class="badge">
                {mode}
              </span>
            ),
        )}
        {mayEdit && !inherited && (
          <IconButton
            icon="close"
            label={`Remove ${name}`}
            onClick={() => attempt("remove", subject)}
          />
        )}
      </header>
      {part.error ? (
        <Problem>{part.error.message}</Problem>
      ) : (
        <EditingContext.Provider value={editing}>
          <Fields
            slot={{
              layout,
              value: part.value ?? null,
              at: [],
              path: "",
              baseValue: overrides?.value,
            }}
          />
        </EditingContext.Provider>
      )}
      {problem && <Problem>{problem}</Problem>}
    </section>
  );
}
