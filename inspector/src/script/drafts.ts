// The scripts as they are being edited. They outlast the view.
import { batch, computed, signal } from "@preact/signals";

import { ask } from "../api/client";
import type { Script } from "../api/types";
import { edit } from "../shell/session";

/** As the program has them. */
export const scripts = signal<Script[]>([]);
export const isWritten = signal(false);

export const texts = signal<string[]>([]);
export const chosen = signal(0);

export const isDraft = (index: number) => texts.value[index] !== scripts.value[index]?.code;
export const hasDrafts = computed(() => texts.value.some((_, index) => isDraft(index)));

/** Fetches them anew, unless that would lose what has been typed. */
export async function loadScripts(): Promise<void> {
  const hasAny = () => hasDrafts.value;
  if (hasAny()) return;
  const answer = await ask("scripts", {});
  if (hasAny()) return;
  batch(() => {
    if (!scripts.value.length) chosen.value = answer.scripts.length - 1;
    scripts.value = answer.scripts;
    isWritten.value = answer.written;
    texts.value = answer.scripts.map(({ code }) => code);
  });
}

export async function applyDrafts(): Promise<void> {
  const applied = texts.value;
  await edit("apply", { texts: applied });
  scripts.value = scripts.value.map((script, index) => ({ ...script, code: applied[index] ?? "" }));
}
