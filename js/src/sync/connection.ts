// Keeps a branch in step with a server for as long as it is open, whatever the network does.
import { CairnError } from "../errors.js";
import type { Ephemeral, Value } from "../format.js";
import type { Branch } from "../history/branch.js";
import { throwIfRefused } from "../history/entry.js";
import type { History } from "../history/history.js";
import { type Actor, toHex } from "../history/key.js";
import { notify } from "../history/notify.js";
import { decode, encodeInput, type Input } from "../values.js";
import type { Packs } from "./packs.js";
import { Message, RemoteError } from "./requests.js";
import { type Synced, Transfer } from "./transfer.js";

const MAX_VALUE_SIZE = 60 << 10;

/** Milliseconds. Each wait for the server is about twice the one before. */
const FIRST_WAIT = 200;
const LONGEST_WAIT = 10_000;

/** A value is sent at most this often, and only the latest. */
const SHARE_INTERVAL = 50;

/** "online" once it has caught up. "closed" is final. */
export type ConnectionState = "connecting" | "online" | "offline" | "closed";

/** Another connection to the same branch. */
export interface Peer {
  actor: Actor;
  /** What it last shared. Anyone who may read can send anything, so check it. */
  value: Value;
}

export interface ConnectOptions {
  /** An empty history starts from the latest snapshot, without the changes before it. */
  shallow?: boolean;
  onState?: (state: ConnectionState) => void;
  /** A peer has shared a value, or has left. */
  onPeers?: (peers: ReadonlyMap<number, Peer>) => void;
  /** Why it went offline or closed, or a RefusedError, after which it goes on. */
  onError?: (error: Error) => void;
  /** For hosts that have none of their own, such as Node 20: that of the package `ws`. */
  WebSocket?: new (url: string) => unknown;
}

interface Waiter {
  succeed(): void;
  fail(error: Error): void;
}

export class Connection implements Disposable {
  #state: ConnectionState = "connecting";
  readonly #peers = new Map<number, Peer>();
  readonly #branch: Branch;
  readonly #transfer: Transfer;
  readonly #Socket: typeof WebSocket;
  readonly #unsubscribe: () => void;

  /** What is under way belongs to one attempt, and is ignored once that is over. */
  #attempt = 0;
  #socket: WebSocket | undefined;
  #failures = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #ending: Error | undefined;

  #isGreeted = false;
  #isDoubted = false;
  #isWorking = false;
  #wantsFetch = false;
  #wantsPush = false;
  #waiters: Waiter[] = [];

  #value: Uint8Array | undefined;
  #isValueSent = true;
  #shareTimer: ReturnType<typeof setTimeout> | undefined;

  /** @internal */
  constructor(
    history: History,
    private readonly packs: Packs,
    private readonly control: AbortController,
    private readonly options: ConnectOptions,
  ) {
    const Socket = options.WebSocket ?? (globalThis as { WebSocket?: unknown }).WebSocket;
    if (!Socket) {
      throw new CairnError(
        "argument",
        "this host has no WebSocket: pass that of the package ws as the option WebSocket",
      );
    }
    this.#Socket = Socket as typeof WebSocket;
    this.#branch = history.branchNamed(history.branch);
    this.#transfer = new Transfer(packs, this.#branch, Boolean(options.shallow));
    this.#unsubscribe = history.subscribe(({ branch }) => {
      if (branch === this.#branch.name) {
        this.#work({ push: true });
      }
    });
    void this.#open();
  }

  get state(): ConnectionState {
    return this.#state;
  }

  /** Those that have shared a value, by a number that the server gives each connection. */
  get peers(): ReadonlyMap<number, Peer> {
    return this.#peers;
  }

  /**
   * Settles once the world has caught up and the server has every change made so far, however long
   * it is offline first. Fails if a change is refused, or the connection closes.
   */
  synced(): Promise<void> {
    return new Promise((succeed, fail) => {
      if (this.#ending) {
        fail(this.#ending);
        return;
      }
      this.#waiters.push({ succeed, fail });
      this.#work({ fetch: true });
    });
  }

  /** Shows the peers a value, such as `world.ephemeral()`, in place of the last. None is stored. */
  share(value: Input | Ephemeral): void {
    const bytes = encodeInput(value as Input);
    if (bytes.length > MAX_VALUE_SIZE) {
      throw new CairnError("limit", "a shared value may take 60 KiB");
    }
    this.#value = bytes;
    this.#sendValue();
  }

  close(): void {
    this.#end(new CairnError("state", "the connection is closed"));
  }

  [Symbol.dispose](): void {
    this.close();
  }

  // ---- The socket ----

  #setState(state: ConnectionState): void {
    if (state !== this.#state) {
      this.#state = state;
      notify(this.options.onState, state);
    }
  }

  async #open(): Promise<void> {
    const attempt = this.#attempt;
    const guarded = (act: () => void) => {
      try {
        if (attempt === this.#attempt) {
          act();
        }
      } catch (failure) {
        this.#fail(failure);
      }
    };
    try {
      // A browser does not say why a socket was refused, so a request goes first.
      const { requests } = this.packs;
      await requests.post("/v1/fetch", { have: [], probe: true, branch: this.#branch.name });
      const url = await requests.listeningUrl(this.#branch.name);
      guarded(() => {
        const lose = () => {
          guarded(() => {
            throw new RemoteError(undefined, "the connection to the server was lost");
          });
        };
        const socket = (this.#socket = new this.#Socket(url));
        socket.binaryType = "arraybuffer";
        socket.onerror = socket.onclose = lose;
        socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
          guarded(() => {
            this.#hear(Message.decode(new Uint8Array(data)));
          });
        };
        this.#timer = setTimeout(lose, requests.timeout);
      });
    } catch (failure) {
      guarded(() => {
        throw failure;
      });
    }
  }

  #drop(): void {
    this.#attempt++;
    this.#isGreeted = false;
    clearTimeout(this.#timer);
    this.#socket?.close();
    this.#socket = undefined;
    if (this.#peers.size) {
      this.#peers.clear();
      notify(this.options.onPeers, this.#peers);
    }
  }

  #end(error: Error): void {
    if (!this.#ending) {
      this.#ending = error;
      this.#unsubscribe();
      this.control.abort();
      clearTimeout(this.#shareTimer);
      this.#disappoint(error);
      this.#drop();
      this.#setState("closed");
    }
  }

  #fail(failure: unknown): void {
    const error = failure instanceof Error ? failure : new Error(String(failure));
    if (error instanceof RemoteError && error.isPassing) {
      this.#drop();
      const wait = Math.min(FIRST_WAIT * 2 ** this.#failures++, LONGEST_WAIT);
      const asked = Math.min(error.retryAfter, 6 * LONGEST_WAIT);
      this.#timer = setTimeout(
        () => void this.#open(),
        Math.max(asked, (wait * (1 + Math.random())) / 2),
      );
      this.#setState("offline");
    } else {
      this.#end(error);
    }
    notify(this.options.onError, error);
  }

  /** Scripts do not see a socket's pings, so one that died quietly looks like one with no news. */
  #expectNews(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#isDoubted = true;
      this.#expectNews();
      this.#work({ fetch: true });
    }, this.packs.requests.timeout);
  }

  #hear(message: Message): void {
    const type = message.text("type");
    this.#isDoubted = false;
    this.#expectNews();
    if (type === "hello") {
      this.#isGreeted = true;
      this.#work({ fetch: true });
    } else if (type === "changes") {
      const synced: Synced = { received: [], sent: [], refused: [] };
      const isComplete = this.#transfer.hear(message, synced);
      this.#report(synced);
      this.#work({ fetch: !isComplete });
    } else if (type === "ephemeral") {
      this.#hearValue(message);
    } else if (type === "left" && this.#peers.delete(message.number("peer"))) {
      notify(this.options.onPeers, this.#peers);
    }
    if (type === "hello" || type === "joined") {
      this.#sendValue();
    }
  }

  // ---- Values ----

  /** One peer's nonsense must not end everyone's connection. */
  #hearValue(message: Message): void {
    const [peer, actor] = [message.number("peer"), toHex(message.bytes("actor"))];
    try {
      this.#peers.set(peer, { actor, value: decode(message.bytes("value")) as Value });
    } catch {
      return;
    }
    notify(this.options.onPeers, this.#peers);
  }

  #sendValue(): void {
    this.#isValueSent = false;
    if (this.#shareTimer === undefined && this.#isGreeted && this.#value) {
      this.#socket?.send(this.#value);
      this.#isValueSent = true;
      this.#shareTimer = setTimeout(() => {
        this.#shareTimer = undefined;
        if (!this.#isValueSent) {
          this.#sendValue();
        }
      }, SHARE_INTERVAL);
    }
  }

  // ---- Changes ----

  #disappoint(error: Error): void {
    for (const waiter of this.#waiters.splice(0)) {
      waiter.fail(error);
    }
  }

  #report({ refused }: Synced): void {
    try {
      throwIfRefused(refused);
    } catch (error) {
      this.#disappoint(error as Error);
      notify(this.options.onError, error as Error);
    }
  }

  /** One request is under way at a time, so changes made meanwhile go together in the next. */
  #work({ fetch = false, push = false }): void {
    this.#wantsFetch ||= fetch;
    this.#wantsPush ||= fetch || push;
    if (this.#isGreeted && !this.#isWorking && (this.#wantsFetch || this.#wantsPush)) {
      this.#isWorking = true;
      queueMicrotask(() => void this.#exchange());
    }
  }

  async #exchange(): Promise<void> {
    const attempt = this.#attempt;
    const synced: Synced = { received: [], sent: [], refused: [] };
    const waiters = new Set(this.#waiters);
    try {
      if (this.#wantsFetch) {
        this.#wantsFetch = false;
        await this.#transfer.fetch(synced);
      }
      if (this.#isDoubted && synced.received.length) {
        throw new RemoteError(undefined, "the server's news no longer arrives");
      }
      this.#wantsPush = false;
      await this.#transfer.push(synced);
      this.#report(synced);
      this.#waiters = this.#waiters.filter((waiter) => !waiters.has(waiter));
      for (const waiter of waiters) {
        waiter.succeed();
      }
      if (attempt === this.#attempt) {
        this.#failures = 0;
        this.#setState("online");
      }
    } catch (failure) {
      if (attempt === this.#attempt) {
        this.#fail(failure);
      }
    } finally {
      this.#isWorking = false;
      this.#work({});
    }
  }
}
