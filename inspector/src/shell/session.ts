// What is known of the world as a whole, and the one way in which the page edits it.
import { computed, signal } from "@preact/signals";

import { asError, ask } from "../api/client";
import type { Answer, Question, Route, Status } from "../api/types";

export const status = signal<Status>();

/** Why the program cannot be reached, while it cannot. */
export const outage = signal<string>();

/** The program has ended, as it said it would. */
export const isOver = signal(false);

/** The earlier version that Entities and Storage show in place of the world. */
export const past = signal<{ version: string; label: string }>();

export const revision = computed(() => `${status.value?.revision ?? 0} ${outage.value ?? ""}`);
export const structure = computed(() => `${status.value?.structure ?? 0} ${outage.value ?? ""}`);
export const heads = computed(() => status.value?.heads?.join());
export const isTrusted = computed(() => status.value?.trusted === true);
export const mayEdit = computed(() => isTrusted.value && status.value?.allowsEdits === true);
export const mayEditShown = computed(() => mayEdit.value && !past.value);

export interface Notice {
  text: string;
  tone: "good" | "bad";
}

export const notice = signal<Notice>();

export function notify(text: string, tone: Notice["tone"] = "good"): void {
  notice.value = { text, tone };
}

export function complain(thrown: unknown): void {
  notify(asError(thrown).message, "bad");
}

let latestRefresh = 0;

export async function refresh(): Promise<void> {
  const turn = ++latestRefresh;
  try {
    const next = await ask("state", {});
    if (turn !== latestRefresh && status.value) return;
    if (JSON.stringify(next) !== JSON.stringify(status.value)) status.value = next;
    outage.value = undefined;
  } catch (thrown) {
    outage.value = thrown instanceof TypeError ? "it cannot be reached" : asError(thrown).message;
  }
}

/** Milliseconds. A hidden page still asks now and then, since silence ends its drag. */
const POLL_INTERVAL = 100;
const SLOW_POLL_INTERVAL = 1000;

export async function watch(): Promise<void> {
  while (!isOver.value) {
    const start = performance.now();
    await refresh();
    const interval = document.hidden || outage.value ? SLOW_POLL_INTERVAL : POLL_INTERVAL;
    const rest = Math.max(interval, Math.min(3 * (performance.now() - start), 2000));
    await new Promise((wake) => setTimeout(wake, rest));
  }
}

let lastEdit: Promise<unknown> = Promise.resolve();

/** Edits are made in the order of the calls. */
export function edit<R extends Route>(route: R, question: Question<R>): Promise<Answer<R>> {
  const done = lastEdit.then(async () => {
    const answer = await ask(route, question);
    await refresh();
    return answer;
  });
  lastEdit = done.catch(() => undefined);
  return done;
}

/** For an edit that has no place of its own to show an error in. */
export function attempt<R extends Route>(route: R, question: Question<R>): void {
  edit(route, question).catch(complain);
}
