// The backend of the playground: the wasm module, in a worker so that a slow script freezes nothing.
import type { Backend } from "../api/types";

export interface Request {
  route: string;
  body: string;
}

export type Response = Awaited<ReturnType<Backend>>;

export function playgroundBackend(): Backend {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  // The worker answers in the order of asking.
  const waiting: ((response: Response) => void)[] = [];
  worker.onmessage = ({ data }: MessageEvent<Response>) => waiting.shift()?.(data);
  return (route, body) =>
    new Promise((deliver) => {
      waiting.push(deliver);
      worker.postMessage({ route, body } satisfies Request);
    });
}
