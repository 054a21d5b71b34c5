// Which view is showing, and what one view asks another to show.
import { signal } from "@preact/signals";

import type { Blamed } from "../api/types";

export const viewNames = [
  "entities",
  "script",
  "diff",
  "history",
  "storage",
  "references",
] as const;
export type ViewName = (typeof viewNames)[number];

export function viewInAddress(): ViewName | undefined {
  return viewNames.find((name) => location.hash === `#${name}`);
}

export const view = signal(viewInAddress() ?? "entities");

addEventListener("hashchange", () => (view.value = viewInAddress() ?? "entities"));

export function go(name: ViewName): void {
  view.value = name;
  location.hash = name;
}

/** What History marks the writers of. */
export const blamed = signal<Blamed>();

export function blame(subject: Blamed): void {
  blamed.value = subject;
  go("history");
}
