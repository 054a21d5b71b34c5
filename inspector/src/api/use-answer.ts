// Keeping a component supplied with the answer to a question.
import { useEffect, useMemo, useState } from "preact/hooks";

import { asError, ask } from "./client";
import type { Answer, Question, Route } from "./types";

export interface Answered<R extends Route> {
  /** The last that came, which may be to an earlier question. */
  answer?: Answer<R>;
  /** What that answered. */
  question?: Question<R>;
  error?: Error;
  /** Whether the answer or error is to the question as it is now. */
  isCurrent: boolean;
}

/** An answer that is only being renewed waits this many times as long as it usually takes, so
 * that watching a large world takes a small share of its program's time. */
const REST_FACTOR = 3;
const LONGEST_REST = 10_000;

type Outcome<R extends Route> = Omit<Answered<R>, "isCurrent"> & { key?: string };

/** Has one request under way at most, and then asks for the latest that is wanted. */
function makeAsker<R extends Route>(
  route: R,
  restFactor: number,
  deliver: (outcome: Outcome<R>) => void,
) {
  let wanted: string | undefined;
  let asked: string | undefined;
  let isBusy = false;
  let restUntil = 0;
  let lastCost = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;

  async function run() {
    clearTimeout(timer);
    if (isBusy || wanted === undefined) return;
    const start = performance.now();
    if (wanted === asked && start < restUntil) {
      timer = setTimeout(() => void run(), restUntil - start);
      return;
    }
    const key = wanted;
    const question = JSON.parse(key) as Question<R>;
    [asked, wanted, isBusy] = [key, undefined, true];
    try {
      deliver({ key, question, answer: await ask(route, question) });
    } catch (thrown) {
      deliver({ key, error: asError(thrown) });
    }
    const end = performance.now();
    restUntil = end + Math.min(Math.min(end - start, lastCost) * restFactor, LONGEST_REST);
    lastCost = end - start;
    isBusy = false;
    void run();
  }

  return (key: string | undefined) => {
    wanted = key;
    void run();
  };
}

/** Asks whenever the question or `freshness` changes. A question of null asks nothing. */
export function useAnswer<R extends Route>(
  route: R,
  question: Question<R> | null,
  freshness?: unknown,
  restFactor = REST_FACTOR,
): Answered<R> {
  const [outcome, setOutcome] = useState<Outcome<R>>({});
  const key = question ? JSON.stringify(question) : undefined;
  const want = useMemo(
    () =>
      makeAsker(route, restFactor, (next) => {
        // While the program cannot be reached, what was last seen stays in view.
        const isLost = next.error instanceof TypeError;
        setOutcome((last) => (isLost && last.answer ? last : next));
      }),
    [route],
  );
  useEffect(() => {
    want(key);
    return () => want(undefined);
  }, [want, key, freshness]);
  return key === undefined ? { isCurrent: false } : { ...outcome, isCurrent: outcome.key === key };
}
