// The tree. Only the rows in view exist, and only those near it are fetched.
import { useEffect, useLayoutEffect, useState } from "preact/hooks";

import { ask } from "../api/client";
import type { Row } from "../api/types";
import { useAnswer } from "../api/use-answer";
import { attempt, complain, mayEditShown, structure } from "../shell/session";
import { Empty, Problem } from "../ui/controls";
import { Icon } from "../ui/icons";
import { count, plainName, shortPath } from "../ui/words";
import { ROW_HEIGHT, useScrolling } from "./scrolling";
import * as tree from "./selection";

const FETCH_STEP = 100;
const DRAGGED = "application/x-cairn-entity";

/** Attributes that make an element a place to drop an entity. Without an id, that is the top. */
function dropTarget(id: string | undefined) {
  const mark = (event: DragEvent, isOver: boolean) => {
    if (!event.dataTransfer?.types.includes(DRAGGED)) return;
    event.preventDefault();
    event.stopPropagation();
    (event.currentTarget as HTMLElement).toggleAttribute("data-drop", isOver);
  };
  return {
    onDragOver: (event: DragEvent) => mark(event, true),
    onDragLeave: (event: DragEvent) => mark(event, false),
    onDrop(event: DragEvent) {
      mark(event, false);
      const dragged = event.dataTransfer?.getData(DRAGGED);
      if (dragged && dragged !== id) tree.move(dragged, id && `#${id}`).catch(complain);
    },
  };
}

function TreeRow({ row, top, onChoose }: { row: Row; top: number; onChoose: () => void }) {
  const isFlat = tree.isSearching.value;
  const canOpen = row.children > 0 && !isFlat;
  const isOpen = tree.opened.value.has(row.id);
  const toggle = () => canOpen && tree.setOpen(row.id, !isOpen);
  const name = row.name ?? shortPath(`#${row.id}`);
  return (
    <div
      id={`row-${row.id}`}
      class={`row ${row.role}`}
      role="treeitem"
      aria-label={isFlat ? shortPath(row.path) : name}
      aria-level={row.depth + 1}
      aria-expanded={canOpen ? isOpen : undefined}
      aria-selected={tree.selected.value === row.id}
      style={{ translate: `0 ${top}px`, "--depth": Math.min(row.depth, 12) }}
      draggable={mayEditShown.value}
      onDragStart={(event) => event.dataTransfer?.setData(DRAGGED, row.id)}
      onClick={onChoose}
      onDblClick={toggle}
      {...dropTarget(row.id)}
    >
      <span
        class="twisty"
        onClick={(event) => {
          if (canOpen) event.stopPropagation();
          toggle();
        }}
      >
        {canOpen && <Icon name="right" />}
      </span>
      <Icon name={row.role} />
      <span class={row.name === null ? "name unnamed" : "name"}>{name}</span>
      {row.base && <span class="base">: {plainName(row.base)}</span>}
      <span class="has">
        {isFlat && row.path.includes(".") ? shortPath(row.path) : row.has.join(" ")}
      </span>
    </div>
  );
}

export function Tree() {
  const listing = tree.listing.value;
  const [total, setTotal] = useState(0);
  const view = useScrolling(total);
  const offset = Math.max(0, (Math.floor(view.first / FETCH_STEP) - 1) * FETCH_STEP);
  const limit = Math.min(1000, 3 * FETCH_STEP + Math.ceil(view.height / ROW_HEIGHT));
  const { answer, question, error, isCurrent } = useAnswer(
    "entities",
    { ...listing, offset, limit },
    structure.value,
  );
  const fetchedFrom = question?.offset ?? 0;
  const rowAt = (index: number) => answer?.entities[index - fetchedFrom];
  useLayoutEffect(() => setTotal(answer?.total ?? 0), [answer?.total]);

  // The keys move a cursor, and the entity under it is chosen once its row has come.
  const [cursor, setCursor] = useState({ index: -1, isAhead: false });
  const found = answer?.entities.findIndex(({ id }) => id === tree.selected.value) ?? -1;
  const index = cursor.isAhead || found < 0 ? cursor.index : fetchedFrom + found;
  const current = found < 0 || cursor.isAhead ? undefined : rowAt(index);
  const reached = cursor.isAhead ? rowAt(cursor.index) : undefined;
  useLayoutEffect(() => {
    if (!reached) return;
    tree.selected.value = reached.id;
    setCursor({ ...cursor, isAhead: false });
  }, [reached, cursor]);

  function moveTo(wanted: number) {
    const next = Math.max(0, Math.min(wanted, total - 1));
    setCursor({ index: next, isAhead: total > 0 });
    view.show(next);
  }

  // Each search starts at the top.
  const searched = listing.search ?? listing.terms;
  useLayoutEffect(() => {
    if (searched === undefined) return;
    view.ref.current?.scrollTo(0, 0);
    setCursor({ index: -1, isAhead: false });
  }, [searched]);

  const [located, setLocated] = useState<number>();
  useEffect(() => {
    const id = tree.sought.value;
    if (!id) return;
    tree.sought.value = undefined;
    ask("entities", { ...listing, locate: `#${id}`, limit: 1 }).then((answer) => {
      setTotal(answer.total);
      setLocated(answer.located);
    }, complain);
  }, [tree.sought.value]);
  useLayoutEffect(() => {
    if (located === undefined || !view.height || !isCurrent) return;
    setCursor({ index: located, isAhead: false });
    view.show(located, true);
    setLocated(undefined);
  }, [located, view.height, isCurrent]);

  // A small world opens with its top entities showing their children, and one of them chosen.
  useEffect(() => {
    if (!answer || tree.selected.value || tree.isSearching.value) return;
    const tops = answer.entities.filter(({ role }) => role === "entity");
    const families = tops.filter(({ children }) => children > 0 && children <= 50);
    if (answer.total <= 50) tree.opened.value = new Set(families.map(({ id }) => id));
    tree.selected.value = (families[0] ?? tops[0])?.id;
    if (answer.total <= 50) tree.sought.value = tree.selected.value;
  }, [answer === undefined]);

  function actionsOn(row: Row): Record<string, (() => void) | undefined> {
    const isOpen = row.children > 0 && tree.opened.value.has(row.id) && !tree.isSearching.value;
    const toParent = async () => {
      const entity = await ask("entity", { entity: `#${row.id}`, version: listing.version });
      await tree.reveal(`#${entity.ancestors[0] ?? row.id}`);
    };
    const edits = {
      n: () => tree.create(row.id),
      m: () => tree.focusDetail("parent"),
      F2: () => tree.focusDetail("name"),
      Delete() {
        setCursor({ index: index - 1, isAhead: false });
        attempt("delete", { entity: `#${row.id}` });
      },
    };
    return {
      ...(mayEditShown.value ? edits : {}),
      Enter: () => tree.focusDetail("first"),
      ArrowRight: () => (isOpen ? moveTo(index + 1) : tree.setOpen(row.id, row.children > 0)),
      ArrowLeft: () => (isOpen ? tree.setOpen(row.id, false) : void toParent().catch(complain)),
    };
  }

  function onKeyDown(event: KeyboardEvent) {
    const page = Math.max(1, Math.floor(view.height / ROW_HEIGHT) - 1);
    const moves: Record<string, number | undefined> = {
      ArrowDown: index + 1,
      ArrowUp: index - 1,
      PageDown: index + page,
      PageUp: index - page,
      Home: 0,
      End: total,
    };
    const next = moves[event.key];
    const action =
      next === undefined ? current && actionsOn(current)[event.key] : () => moveTo(next);
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }

  const indexes = Array.from({ length: view.end - view.first }, (_, i) => view.first + i);
  const isCurrentInView = current && index >= view.first && index < view.end;
  return (
    <>
      {error && <Problem>{error.message}</Problem>}
      {answer?.total === 0 && (
        <Empty icon="search" title={tree.isSearching.value ? "Nothing matches" : "No entities"} />
      )}
      <div
        ref={view.ref}
        class="tree"
        role="tree"
        aria-label="Entities"
        aria-activedescendant={isCurrentInView ? `row-${current.id}` : undefined}
        tabIndex={0}
        onScroll={view.measure}
        onKeyDown={onKeyDown}
        {...dropTarget(undefined)}
      >
        <div style={{ height: `${view.extent}px` }}>
          <div class="rows" style={{ height: `${Math.min(view.height, view.extent)}px` }}>
            {indexes.map((at) => {
              const row = rowAt(at);
              const top = at * ROW_HEIGHT - view.top;
              const choose = () => {
                moveTo(at);
                tree.pane.value = "detail";
              };
              return row ? (
                <TreeRow key={row.id} row={row} top={top} onChoose={choose} />
              ) : (
                <div key={at} class="row coming" style={{ translate: `0 ${top}px` }} />
              );
            })}
          </div>
        </div>
      </div>
      <footer class="status" {...dropTarget(undefined)}>
        <span role="status">
          {tree.isSearching.value ? count(total, "match", "matches") : count(total, "row")}
        </span>
        <label>
          <input
            type="checkbox"
            checked={tree.showsBuiltIn.value}
            onChange={(event) => (tree.showsBuiltIn.value = event.currentTarget.checked)}
          />
          Built-in
        </label>
      </footer>
    </>
  );
}
