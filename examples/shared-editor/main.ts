// The page of the board.
import { Cairn, Key } from "cairn-ecs/history";

import { Board, type Position } from "./board.js";

const server = new URLSearchParams(location.search).get("server") ?? "http://127.0.0.1:4000";
const [cairn, key] = await Promise.all([Cairn.load(), Key.open()]);
const board = new Board(cairn, server, key, {
  onChange: draw,
  onPointers: (pointers) => {
    find("aside").replaceChildren(...pointers.map(makePointer));
  },
  onState: (state) => (find("#state").textContent = state),
  onError: (error) => (find("#error").textContent = error.message),
});
const elements = new Map<string, HTMLElement>();
let dragged: HTMLElement | undefined;

function find(selector: string, within: ParentNode = document): HTMLElement {
  return within.querySelector(selector) as HTMLElement;
}

function place(element: HTMLElement, { x, y }: Position): void {
  Object.assign(element.style, { left: `${x}px`, top: `${y}px` });
}

/** Makes a handler that shows why its edit failed, and then the board as it still is. */
function handler<Event>(edit: (event: Event) => void): (event: Event) => void {
  return (event) => {
    try {
      edit(event);
      find("#error").textContent = "";
    } catch (error) {
      find("#error").textContent = (error as Error).message;
      draw();
    }
  };
}

/** A drag is committed when it ends, so that it is one edit to undo. */
function startDrag(path: string, note: HTMLElement, start: PointerEvent): void {
  const { offsetX, offsetY } = start;
  const handle = find(".handle", note);
  const positionOf = ({ pageX, pageY }: PointerEvent) => ({
    x: Math.round(pageX - offsetX),
    y: Math.round(pageY - offsetY),
  });
  dragged = note;
  handle.setPointerCapture(start.pointerId);
  handle.onpointermove = (event) => {
    place(note, positionOf(event));
  };
  handle.onpointerup = handler((event) => {
    board.move(path, positionOf(event));
  });
  handle.onlostpointercapture = () => {
    dragged = undefined;
    handle.onpointermove = handle.onpointerup = null;
    draw();
  };
}

function makeNote(path: string): HTMLElement {
  const template = find("template") as HTMLTemplateElement;
  const note = find(".note", template.content).cloneNode(true) as HTMLElement;
  const field = find("textarea", note) as HTMLTextAreaElement;
  field.oninput = handler(() => {
    board.write(path, field.value);
  });
  find("button", note).onclick = handler(() => {
    board.delete(path);
  });
  find(".handle", note).onpointerdown = (event) => {
    if (event.target === event.currentTarget) {
      startDrag(path, note, event);
    }
  };
  elements.set(path, find("main").appendChild(note));
  return note;
}

function makePointer({ actor, position }: { actor: string; position: Position }): HTMLElement {
  const pointer = Object.assign(document.createElement("div"), { className: "pointer" });
  pointer.textContent = actor.slice(0, 6);
  place(pointer, position);
  return pointer;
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
  const { notes } = board;
  const paths = new Set(notes.map(({ path }) => path));
  for (const [path, note] of elements) {
    if (!paths.has(path)) {
      note.remove();
      elements.delete(path);
    }
  }
  for (const { path, text, position } of notes) {
    const note = elements.get(path) ?? makeNote(path);
    show(find("textarea", note) as HTMLTextAreaElement, text);
    if (note !== dragged) {
      place(note, position);
    }
  }
}

find("#add").onclick = handler(() => {
  board.add({ x: 40 + 220 * (elements.size % 4), y: 80 + 40 * elements.size });
});
find("#undo").onclick = handler(() => {
  board.undo();
});
find("#redo").onclick = handler(() => {
  board.redo();
});
document.onpointermove = ({ pageX, pageY }) => {
  board.point({ x: Math.round(pageX), y: Math.round(pageY) });
};
