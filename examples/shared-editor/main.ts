// A board of notes that everyone with the page edits at once, online or not.
import { Cairn, type Ephemeral, History, Key, type Peer, Remote } from "cairn-ecs/history";

interface Position {
  x: number;
  y: number;
}

const server = new URLSearchParams(location.search).get("server") ?? "http://127.0.0.1:4000";
const [cairn, key] = await Promise.all([Cairn.load(), Key.open()]);
const world = cairn.world();
const history = new History(world, { key });
const connection = new Remote(server, key).connect(history, {
  onState: (state) => (find("#state").textContent = state),
  onError: (error) => (find("#error").textContent = error.message),
  onPeers: drawPointers,
});

function find(selector: string, within: ParentNode = document): HTMLElement {
  return within.querySelector(selector) as HTMLElement;
}

function place(element: HTMLElement, { x, y }: Position): void {
  Object.assign(element.style, { left: `${x}px`, top: `${y}px` });
}

/** Every edit is committed at once. The connection sends it when it can. */
function edit(change: () => unknown): void {
  try {
    change();
    history.commit();
    find("#error").textContent = "";
  } catch (error) {
    find("#error").textContent = (error as Error).message;
    if (history.first) {
      history.checkout(undefined, { discardEdits: true });
      draw();
    }
  }
}

// ---- Notes ----

const notes = new Map<string, HTMLElement>();

function makeNote(path: string): HTMLElement {
  const template = find("template") as HTMLTemplateElement;
  const note = find(".note", template.content).cloneNode(true) as HTMLElement;
  const [handle, field] = [find(".handle", note), find("textarea", note) as HTMLTextAreaElement];
  field.oninput = () => {
    edit(() => {
      world.set(path, "Note", { text: field.value });
    });
  };
  find("button", note).onclick = () => {
    edit(() => {
      world.delete(path);
    });
  };
  handle.onpointerdown = ({ target, pointerId, offsetX, offsetY }) => {
    if (target === handle) {
      handle.setPointerCapture(pointerId);
      handle.onpointerup = () => (handle.onpointermove = null);
      handle.onpointermove = ({ pageX, pageY }) => {
        const [x, y] = [Math.round(pageX - offsetX), Math.round(pageY - offsetY)];
        edit(() => {
          world.set(path, "Position", { x, y });
        });
      };
    }
  };
  notes.set(path, find("main").appendChild(note));
  return note;
}

/** Replaces only what differs, so that the caret stays with its text. */
function show(field: HTMLTextAreaElement, text: string): void {
  const old = field.value;
  const shorter = Math.min(old.length, text.length);
  let [start, tail] = [0, 0];
  while (start < shorter && old[start] === text[start]) {
    start++;
  }
  while (tail < shorter - start && old.at(-1 - tail) === text.at(-1 - tail)) {
    tail++;
  }
  if (old !== text) {
    field.setRangeText(text.slice(start, text.length - tail), start, old.length - tail);
  }
}

function draw(): void {
  const paths = world.select("Note", "Position").paths();
  for (const [path, note] of notes) {
    if (!paths.includes(path)) {
      note.remove();
      notes.delete(path);
    }
  }
  for (const path of paths) {
    const note = notes.get(path) ?? makeNote(path);
    const { text } = world.get(path, "Note") as { text: string | null };
    place(note, world.get(path, "Position") as unknown as Position);
    show(find("textarea", note) as HTMLTextAreaElement, text ?? "");
  }
}

history.subscribe(draw);
find("#undo").onclick = () => {
  edit(() => history.undo());
};
find("#add").onclick = () => {
  edit(() => {
    const path = world.create({ parent: "board" });
    world.set(path, "Note", { text: "" });
    world.set(path, "Position", { x: 40 + 220 * (notes.size % 4), y: 80 + 40 * notes.size });
  });
};

// ---- Pointers ----

document.onpointermove = ({ pageX, pageY }) => {
  if (history.first) {
    world.set("board", "Pointer", { x: Math.round(pageX), y: Math.round(pageY) });
    connection.share(world.ephemeral(["board"]));
  }
};

function drawPointers(peers: ReadonlyMap<number, Peer>): void {
  const pointers = [...peers.values()].map(({ actor, value }) => {
    const pointer = Object.assign(document.createElement("div"), { className: "pointer" });
    pointer.textContent = actor.slice(0, 6);
    try {
      const { entities } = value as unknown as Ephemeral;
      place(pointer, entities[0]?.parts[0]?.value as unknown as Position);
    } catch {
      pointer.hidden = true; // A peer may send anything.
    }
    return pointer;
  });
  find("aside").replaceChildren(...pointers);
}
