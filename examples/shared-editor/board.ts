// A board of notes that everyone on one server edits at once, online or not. It needs no page.
import {
  type Cairn,
  type Connection,
  type ConnectOptions,
  History,
  type Key,
  type Peer,
  Remote,
  type Value,
  type World,
} from "cairn-ecs/history";

// The types of board.flecs. A `type` passes for a value of the world's; an `interface` does not.
export type Position = { x: number; y: number };
type Note = { text: string | null };

export interface BoardOptions extends Omit<ConnectOptions, "onPeers"> {
  /** The notes have changed, here or elsewhere. */
  onChange?: () => void;
  onPointers?: (pointers: { actor: string; position: Position }[]) => void;
}

export class Board {
  readonly connection: Connection;
  readonly #world: World;
  readonly #history: History;

  constructor(cairn: Cairn, server: string, key: Key, options: BoardOptions) {
    const world = cairn.world();
    const history = new History(world, { key });
    history.subscribe(() => options.onChange?.());
    this.connection = new Remote(server, key).connect(history, {
      ...options,
      onPeers: (peers) => options.onPointers?.([...peers.values()].flatMap(pointerOf)),
    });
    this.#world = world;
    this.#history = history;
  }

  /** The world is empty, without even its types, until the server has first answered. */
  get notes(): { path: string; text: string; position: Position }[] {
    const paths = this.#history.first ? this.#world.select("Note", "Position").paths() : [];
    return paths.map((path) => ({
      path,
      text: (this.#world.get(path, "Note") as Note).text ?? "",
      position: this.#world.get(path, "Position") as Position,
    }));
  }

  add(position: Position): string {
    return this.#edit((world) => {
      const path = world.create({ parent: "board" });
      world.set(path, "Note", { text: "" });
      world.set(path, "Position", position);
      return path;
    });
  }

  /** The commit finds which characters were typed, so others may type in the same note. */
  write(path: string, text: string): void {
    this.#edit((world) => {
      world.set(path, "Note", { text });
    });
  }

  move(path: string, position: Position): void {
    this.#edit((world) => {
      world.set(path, "Position", position);
    });
  }

  delete(path: string): void {
    this.#edit((world) => {
      world.delete(path);
    });
  }

  /** Takes back this key's latest edit, and leaves what others have done since. */
  undo(): void {
    this.#history.undo();
  }

  redo(): void {
    this.#history.redo();
  }

  /** Shows the others where this pointer is. Nothing stores that. */
  point(position: Position): void {
    this.connection.share(position);
  }

  close(): void {
    this.connection.close();
    this.#world.dispose();
  }

  /** Each edit is one commit, or none of it stays. The connection sends it when it can. */
  #edit<Result>(change: (world: World) => Result): Result {
    if (!this.#history.first) {
      throw new Error("the board has not arrived yet");
    }
    try {
      const result = change(this.#world);
      this.#history.commit();
      return result;
    } catch (error) {
      this.#history.checkout(undefined, { discardEdits: true });
      throw error;
    }
  }
}

/** A peer may share anything. */
function pointerOf({ actor, value }: Peer): { actor: string; position: Position }[] {
  const { x, y } = (value ?? {}) as Record<string, Value>;
  return typeof x === "number" && typeof y === "number" ? [{ actor, position: { x, y } }] : [];
}
