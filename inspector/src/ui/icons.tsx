// The icons, as strokes on a grid of 16.

const paths = {
  entities: "M2.5 2.5h5v3h-5zM8.5 10.5h5v3h-5zM5 5.5V12h3.5M5 8h6.5",
  script: "M5.5 4.5 2 8l3.5 3.5M10.5 4.5 14 8l-3.5 3.5",
  diff: "M8 2v6M5 5h6M5 12.5h6",
  history: "M8 4.5V8l2.3 1.5M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0z",
  storage: "M2.5 3h11v10h-11zM2.5 6.3h11M2.5 9.7h11M6.2 3v10",
  references: "M8 14s4.5-4.1 4.5-7.5a4.5 4.5 0 0 0-9 0C3.5 9.9 8 14 8 14zM8 6.4v.2",
  undo: "M5.5 3 2.5 6l3 3M2.5 6h7.5a3.5 3.5 0 0 1 0 7H7",
  redo: "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
  plus: "M8 3v10M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0zM10.4 10.4l3.3 3.3",
  right: "M6 3.5 10.5 8 6 12.5",
  left: "M10 3.5 5.5 8l4.5 4.5",
  arrow: "M3 8h10M9 4l4 4-4 4",
  swap: "M2.5 5.5h10l-2.5-2.5M13.5 10.5h-10L6 13",
  check: "M3 8.5l3.3 3.3L13 4.5",
  warning: "M8 2.3 14.3 13.3H1.7zM8 6.5v3M8 11.3v.1",
  theme: "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0zM8 2v12M10 4.5v7M12 6v4",
  keys: "M1.5 4h13v8h-13zM4.3 6.7h.1M6.8 6.7h.1M9.2 6.7h.1M11.7 6.7h.1M5.5 9.5h5",
  entity: "M8 2l5.2 3v6L8 14l-5.2-3V5zM2.8 5 8 8l5.2-3M8 8v6",
  prefab: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  type: "M6 2.5c-3 0 0 5.5-3.2 5.5C6 8 3 13.5 6 13.5M10 2.5c3 0 0 5.5 3.2 5.5-3.2 0-.2 5.5-3.2 5.5",
  outside: "M12.5 8a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0z",
  reset: "M2.5 2.5V6H6M2.9 6A5.5 5.5 0 1 1 2.6 9",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
