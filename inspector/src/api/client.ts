// Asking a route, whichever backend answers it.
import type { Answer, Backend, Fault, Question, Route } from "./types";

/** The backend answered with an error. Its message starts with the place. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly fault: Fault,
  ) {
    const { file, line, column, entity, component, member } = fault;
    const inFile = [file, line, column].filter(Boolean).join(":");
    const place = [inFile, entity, component, member].filter(Boolean).join(" › ");
    super(place ? `${place}: ${fault.message}` : fault.message);
  }
}

let backend: Backend;

export function connect(chosen: Backend): void {
  backend = chosen;
}

function faultIn(json: string): Fault {
  try {
    return (JSON.parse(json) as { error: Fault }).error;
  } catch {
    return { message: json };
  }
}

export async function ask<R extends Route>(route: R, question: Question<R>): Promise<Answer<R>> {
  const { status, json } = await backend(route, JSON.stringify(question));
  if (status !== 200) throw new Refusal(status, faultIn(json));
  return JSON.parse(json) as Answer<R>;
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
