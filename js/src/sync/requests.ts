// Requests to a server, each with its proof of a key. docs/protocol.md has the bytes.
import type { CID } from "multiformats/cid";

import { cidOf } from "../blocks.js";
import { RAW, toCid } from "../cid.js";
import { CairnError, type ErrorCode, FormatError } from "../errors.js";
import { WITH_HISTORY } from "../history/build.js";
import { type Key, toHex } from "../history/key.js";
import { answering } from "../history/questions.js";
import { anyModuleNow } from "../load.js";
import { decode, encode } from "../values.js";

const DOMAIN = "cairn/request/1";
const MAX_REASON_SIZE = 1000;

const CODES: Partial<Record<number, ErrorCode>> = {
  400: "format",
  401: "denied",
  403: "denied",
  404: "notFound",
  409: "state",
  413: "limit",
};

/** The server refused a request, or could not be reached. */
export class RemoteError extends CairnError {
  override readonly name = "RemoteError";

  constructor(
    /** That of HTTP, or undefined if there was no reply. */
    readonly status: number | undefined,
    reason: string,
    /** The milliseconds that the server asked to be left alone for. */
    readonly retryAfter = 0,
    options?: ErrorOptions,
  ) {
    super(CODES[status ?? 0] ?? "io", reason, {}, options);
  }

  /** Whether the same request may succeed later, with nothing else changed. */
  get isPassing(): boolean {
    return this.status === undefined || [401, 408, 429].includes(this.status) || this.status >= 500;
  }
}

/** A map from the server, which is trusted for nothing. */
export class Message {
  readonly #fields: Partial<Record<string, unknown>>;

  constructor(value: unknown) {
    this.#fields = Object(value) as Record<string, unknown>;
  }

  static decode(bytes: Uint8Array): Message {
    try {
      return new Message(decode(bytes));
    } catch (cause) {
      throw new FormatError("format", "the server's reply is not DAG-CBOR", {}, { cause });
    }
  }

  has(key: string): boolean {
    return this.#fields[key] !== undefined;
  }

  #take(key: string, isFit: (value: unknown) => boolean): unknown {
    if (!isFit(this.#fields[key])) {
      throw new FormatError("format", `the server's reply has no valid '${key}'`);
    }
    return this.#fields[key];
  }

  number(key: string): number {
    return this.#take(key, (value) => Number.isSafeInteger(value) && Number(value) >= 0) as number;
  }

  text(key: string): string {
    return this.#take(key, (value) => typeof value === "string") as string;
  }

  bytes(key: string): Uint8Array {
    return this.#take(key, (value) => value instanceof Uint8Array) as Uint8Array;
  }

  list(key: string): unknown[] {
    return this.#take(key, Array.isArray) as unknown[];
  }

  map(key: string): Message {
    return new Message(this.#take(key, Boolean));
  }

  cid(key: string): CID {
    return toCid(this.#fields[key] as CID);
  }

  cids(key: string): CID[] {
    return (this.list(key) as CID[]).map(toCid);
  }
}

export class Requests {
  readonly #base: URL;
  #challenge: Promise<{ bytes: Uint8Array; count: number }> | undefined;

  /** A request fails once nothing has been received for `timeout` milliseconds. */
  constructor(
    url: string | URL,
    private readonly key: Key,
    readonly timeout: number,
    private readonly signal?: AbortSignal,
  ) {
    const base = URL.canParse(url) ? new URL(url) : undefined;
    if (!base || !/^https?:$/.test(base.protocol)) {
      throw new CairnError("argument", "a server's URL starts with http:// or https://");
    }
    base.pathname = base.pathname.replace(/\/?$/, "/");
    this.#base = base;
  }

  async #send(route: string, init: RequestInit = {}): Promise<Message> {
    const control = new AbortController();
    const stop = () => {
      control.abort();
    };
    let timer = setTimeout(stop, this.timeout);
    this.signal?.addEventListener("abort", stop);
    const pieces: Uint8Array<ArrayBuffer>[] = [];
    let response: Response;
    try {
      this.signal?.throwIfAborted();
      const settings = { ...init, redirect: "manual", signal: control.signal } as const;
      response = await fetch(new URL(`.${route}`, this.#base), settings);
      for (const reader = response.body?.getReader(); reader;) {
        const { value } = await reader.read();
        if (!value) {
          break;
        }
        pieces.push(value);
        clearTimeout(timer);
        timer = setTimeout(stop, this.timeout);
      }
    } catch (cause) {
      throw new RemoteError(undefined, `${this.#base.origin} does not answer`, 0, { cause });
    } finally {
      clearTimeout(timer);
      this.signal?.removeEventListener("abort", stop);
    }
    const body = new Blob(pieces);
    if (!response.ok) {
      const reason = (await body.slice(0, MAX_REASON_SIZE).text()).trim();
      const wait = 1000 * Number(response.headers.get("retry-after")) || 0;
      throw new RemoteError(response.status, reason || `status ${response.status}`, wait);
    }
    return Message.decode(new Uint8Array(await body.arrayBuffer()));
  }

  /** The next request gets a new challenge, as it must once the server has restarted. */
  forgetChallenge(): void {
    this.#challenge = undefined;
  }

  async #prove(route: string, body: Uint8Array): Promise<string> {
    this.#challenge ??= this.#send("/v1/challenge")
      .then((reply) => ({ bytes: reply.bytes("challenge"), count: 0 }))
      .catch((failure: unknown) => {
        this.forgetChallenge();
        throw failure;
      });
    const challenge = await this.#challenge;
    const claim = encode({
      body: cidOf(body, RAW),
      host: this.#base.hostname.replace(/^\[|\]$/g, ""),
      count: ++challenge.count,
      route,
      challenge: challenge.bytes,
    });
    const module = anyModuleNow(WITH_HISTORY);
    const given = [this.key.actor, DOMAIN, cidOf(claim)];
    const { output } = answering(module, this.key.answers, () => module.call("js_sign", ...given));
    return toHex(claim) + toHex(output);
  }

  /** Fields that are undefined are left out. */
  async post(route: string, fields: Record<string, unknown>): Promise<Message> {
    const present = Object.entries(fields).filter(([, value]) => value !== undefined);
    const body = encode(Object.fromEntries(present)) as Uint8Array<ArrayBuffer>;
    const send = async () => {
      const headers = { authorization: `Cairn ${await this.#prove(route, body)}` };
      return this.#send(route, { method: "POST", headers, body });
    };
    return send().catch((failure: unknown) => {
      if (!(failure instanceof RemoteError) || failure.status !== 401) {
        throw failure;
      }
      this.forgetChallenge();
      return send();
    });
  }

  async listeningUrl(branch: string): Promise<string> {
    const url = new URL("v1/listen", this.#base);
    const proof = await this.#prove("/v1/listen", new Uint8Array());
    url.protocol = url.protocol.replace("http", "ws");
    url.search = `proof=${proof}&branch=${encodeURIComponent(branch)}`;
    return url.href;
  }
}
