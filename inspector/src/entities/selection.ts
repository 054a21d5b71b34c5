// What the tree lists, and which entity is chosen. It outlasts the view.
import { computed, signal } from "@preact/signals";

import { ask } from "../api/client";
import type { Listing } from "../api/types";
import { go } from "../shell/navigation";
import { complain, edit, past } from "../shell/session";

/** Stable ids. */
export const selected = signal<string>();
export const opened = signal<ReadonlySet<string>>(new Set());

export const search = signal("");
export const searchBy = signal<"name" | "query">("name");
export const showsBuiltIn = signal(false);

/** A narrow page has room for only one of the two. */
export const pane = signal<"tree" | "detail">("tree");

/** An entity that the tree is to scroll to, and a control that its details are to focus. */
export const sought = signal<string>();
export const focusWanted = signal<"first" | "name" | "parent">();

export const isSearching = computed(() => search.value.trim() !== "");

export const listing = computed<Listing>(() => {
  const text = search.value.trim();
  const shared = { version: past.value?.version, all: showsBuiltIn.value };
  if (!text) return { ...shared, open: [...opened.value].map((id) => `#${id}`) };
  return searchBy.value === "name" ? { ...shared, search: text } : { ...shared, terms: text };
});

export function setOpen(id: string, isOpen: boolean): void {
  const next = new Set(opened.value);
  if (isOpen) next.add(id);
  else next.delete(id);
  opened.value = next;
}

/** Chooses an entity, by its path or by "#" and its id, and brings it into view in the tree. */
export async function reveal(name: string): Promise<void> {
  const entity = await ask("entity", { entity: name, version: past.value?.version });
  opened.value = new Set([...opened.value, ...entity.ancestors]);
  showsBuiltIn.value ||= entity.origin === "built-in";
  search.value = "";
  selected.value = sought.value = entity.id;
}

export function visit(name: string): void {
  reveal(name).then(() => {
    pane.value = "detail";
    go("entities");
  }, complain);
}

export function showQuery(terms: string): void {
  searchBy.value = "query";
  search.value = terms;
  pane.value = "tree";
  go("entities");
}

export function focusDetail(control: "first" | "name" | "parent"): void {
  pane.value = "detail";
  focusWanted.value = control;
}

export function focusTree(): void {
  pane.value = "tree";
  // On a narrow page the tree is not yet shown.
  requestAnimationFrame(() => document.querySelector<HTMLElement>("[role=tree]")?.focus());
}

export function create(parent?: string, preset?: string): void {
  edit("create", { parent: parent && `#${parent}`, preset })
    .then(({ id }) => reveal(`#${id}`))
    .then(() => focusDetail("name"), complain);
}

export async function move(id: string, parent?: string): Promise<void> {
  await edit("move", { entity: `#${id}`, parent });
  await reveal(`#${id}`);
}
