// The chosen entity: its name and place, its tags, and a card for each value.
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { Refusal } from "../api/client";
import { CONFLICTS, type Entity, type Layout, type Part } from "../api/types";
import { useAnswer } from "../api/use-answer";
import { blame, go } from "../shell/navigation";
import { attempt, complain, edit, heads, mayEditShown, past, revision } from "../shell/session";
import { Empty, IconButton, Problem } from "../ui/controls";
import { Icon } from "../ui/icons";
import { count, partName, plainName } from "../ui/words";
import { AddDialog } from "./add";
import { EntityField, TextField } from "./fields";
import { PartCard } from "./part";
import { create, focusTree, focusWanted, move, selected, visit } from "./selection";
import { describeKind } from "./values";

function Tag({ entity, part }: { entity: Entity; part: Part }) {
  const { component, target, inherited, mark } = part;
  const link = (path: string) => (
    <button class="link" onClick={() => visit(path)}>
      {plainName(path)}
    </button>
  );
  return (
    <li class={inherited ? "tag inherited" : "tag"}>
      {mark && <small>{mark}</small>}
      {link(component)}
      {target && <Icon name="arrow" />}
      {target && link(target)}
      {inherited && <small>from {plainName(inherited)}</small>}
      {mayEditShown.value && !inherited && !mark && entity.origin !== "built-in" && (
        <IconButton
          icon="close"
          label={`Remove ${partName(part)}`}
          onClick={() => attempt("remove", { entity: `#${entity.id}`, component, target })}
        />
      )}
    </li>
  );
}

function TypeCard({ layout }: { layout: Layout }) {
  return (
    <section class="card" aria-label="Layout">
      <header>
        <h2>Layout</h2>
        <span class="badge">{describeKind(layout)}</span>
      </header>
      <div class="fields">
        {layout.members?.map((member) => (
          <div class="field" key={member.name}>
            <span class="label">{member.name}</span>
            <code>{describeKind(member.layout, member)}</code>
          </div>
        ))}
        {layout.constants && <code>{layout.constants.join(", ")}</code>}
      </div>
    </section>
  );
}

function Heading({ entity, mayEdit }: { entity: Entity; mayEdit: boolean }) {
  const id = `#${entity.id}`;
  return (
    <header class="heading">
      <div class="title">
        <IconButton class="narrow-only" icon="left" label="Back to the tree" onClick={focusTree} />
        <TextField
          label="Name"
          name="name"
          placeholder="Unnamed"
          value={entity.name ?? ""}
          readOnly={!mayEdit}
          onCommit={(name) => edit("rename", { entity: id, name }).catch(complain)}
        />
        {entity.origin !== "content" && <span class="badge">{entity.origin}</span>}
        {heads.value !== undefined && !past.value && (
          <IconButton
            icon="history"
            label="History of this entity"
            onClick={() => blame({ entity: entity.path })}
          />
        )}
        {mayEdit && <IconButton icon="plus" label="New child" onClick={() => create(entity.id)} />}
        {mayEdit && (
          <IconButton
            icon="trash"
            label="Delete entity"
            onClick={() => {
              attempt("delete", { entity: id });
              focusTree();
            }}
          />
        )}
      </div>
      <div class="facts">
        <span class="label">Parent</span>
        <EntityField
          label="Parent"
          name="parent"
          value={entity.parent}
          readOnly={!mayEdit}
          onCommit={(parent) => move(entity.id, parent ?? undefined).catch(complain)}
        />
        <span class="label">Id</span>
        <span>
          <code>{entity.id}</code>
          {entity.children > 0 && <span> · {count(entity.children, "child", "children")}</span>}
        </span>
      </div>
    </header>
  );
}

function Contents({ entity }: { entity: Entity }) {
  const [isAdding, setAdding] = useState(false);
  const mayEdit = mayEditShown.value && entity.origin !== "built-in";
  const keyOf = (part: Part) => JSON.stringify([part.component, part.target, part.mark]);
  const parts = entity.parts
    .filter(({ component }) => component !== CONFLICTS)
    .sort((a, b) => partName(a).localeCompare(partName(b), "en"));
  const tags = parts.filter((part) => !part.layout);
  return (
    <div class="sheet">
      <Heading entity={entity} mayEdit={mayEdit} />
      {parts.length < entity.parts.length && (
        <p class="banner caution">
          <Icon name="warning" />
          <span class="grow">A merge has left conflicts here.</span>
          {!past.value && <button onClick={() => go("diff")}>Resolve them</button>}
        </p>
      )}
      {tags.length > 0 && (
        <ul class="tags" aria-label="Tags and pairs">
          {tags.map((part) => (
            <Tag key={keyOf(part)} entity={entity} part={part} />
          ))}
        </ul>
      )}
      {entity.layout && <TypeCard layout={entity.layout} />}
      {parts.map(
        (part) =>
          part.layout && (
            <PartCard key={keyOf(part)} {...{ entity, part, mayEdit }} layout={part.layout} />
          ),
      )}
      {!parts.length && !entity.layout && <p class="faint">It has no components.</p>}
      {mayEdit && (
        <button class="add" onClick={() => setAdding(true)}>
          <Icon name="plus" />
          Add component
        </button>
      )}
      {isAdding && <AddDialog entity={entity} onClose={() => setAdding(false)} />}
    </div>
  );
}

export function Detail() {
  const element = useRef<HTMLElement>(null);
  const id = selected.value;
  const { answer, error, isCurrent } = useAnswer(
    "entity",
    id ? { entity: `#${id}`, version: past.value?.version } : null,
    revision.value,
  );

  const wanted = focusWanted.value;
  useLayoutEffect(() => {
    if (!wanted || !isCurrent) return;
    const find = (selector: string) => element.current?.querySelector<HTMLElement>(selector);
    const control =
      wanted === "first"
        ? (find(".fields :is(input, select, textarea)") ?? find("input"))
        : find(`input[name=${wanted}]`);
    control?.focus();
    if (control instanceof HTMLInputElement) control.select();
    focusWanted.value = undefined;
  }, [wanted, isCurrent]);

  function onKeyDown(event: KeyboardEvent) {
    const isInDialog = event.target instanceof Element && event.target.closest("dialog");
    if (event.key === "Escape" && !event.defaultPrevented && !isInDialog) focusTree();
  }

  const isGone = error instanceof Refusal && error.status === 404;
  return (
    <section ref={element} class="detail" aria-label="Entity" onKeyDown={onKeyDown}>
      {answer && <Contents key={answer.id} entity={answer} />}
      {error && !isGone && <Problem>{error.message}</Problem>}
      {(!id || isGone) && (
        <Empty icon="entity" title={isGone ? "That entity is not here" : "No entity is chosen"}>
          <button class="link" onClick={focusTree}>
            Choose one in the tree
          </button>
        </Empty>
      )}
    </section>
  );
}
