// What the routes take and give. docs/inspector.md describes them.

export type Value = null | boolean | number | string | Value[] | { [key: string]: Value };

/** The component in which a merge leaves an entity's conflicts, encoded. */
export const CONFLICTS = "sync.Conflicts";

/** Member names and positions, from the top of a value. */
export type Steps = (string | number)[];

export interface Fault {
  message: string;
  file?: string;
  line?: number;
  column?: number;
  entity?: string;
  component?: string;
  member?: string;
}

export interface Status {
  title: string | null;
  failure: string | null;
  revision: number;
  structure: number;
  trusted: boolean;
  allowsEdits: boolean;
  takesBlobs: boolean;
  saves: boolean;
  baseline: string | null;
  merging: boolean;
  endsWhenMerged: boolean;
  mode?: "edit" | "play";
  undo?: string | null;
  redo?: string | null;
  heads?: string[];
}

interface Modes {
  merge?: string;
  sync?: string;
}

export interface Member extends Modes {
  name: string;
  layout: Layout;
  unit?: string;
  symbol?: string;
  min?: string;
  max?: string;
  nonZero?: true;
}

export interface Layout extends Modes {
  kind: string;
  members?: Member[];
  constants?: string[];
  count?: number;
  key?: Layout;
  element?: Layout;
  default?: Value;
}

export interface PartName {
  component: string;
  target?: string;
}

export interface Part extends PartName {
  mark?: "off" | "auto_override";
  inherited?: string;
  layout?: Layout;
  value?: Value;
  error?: Fault;
  overrides?: { base: string; value?: Value };
}

export interface Entity {
  id: string;
  name: string | null;
  path: string;
  parent: string | null;
  ancestors: string[];
  origin: "content" | "outside" | "built-in" | "placeholder" | "local";
  children: number;
  layout?: Layout;
  parts: Part[];
}

export interface Row {
  id: string;
  name: string | null;
  path: string;
  role: "entity" | "prefab" | "type" | "outside";
  depth: number;
  children: number;
  has: string[];
  base?: string;
}

export interface Change {
  kind: "added" | "removed" | "changed" | "moved" | "renamed" | "reordered";
  id: string;
  path: string;
  oldPath: string | null;
  fields: { part: string; member: string; before: string | null; after: string | null }[];
}

export interface Diff {
  before: string;
  after: string;
  total: number;
  changes: Change[];
}

export interface Conflict {
  kind: string;
  id: string;
  path: string;
  part: string;
  member: string;
  message: string;
  live: string | null;
  other: string | null;
  liveSide?: "ours" | "theirs";
  base?: { part: string; member: string; value: string }[];
}

export interface Commit {
  id: string;
  parents: string[];
  actor: string;
  clock: number;
  message: string;
  root: string;
}

export interface Table {
  parts: (PartName & { size: number })[];
  rows: number;
  capacity: number;
  rowSize: number;
}

export interface Storage {
  total: number;
  tables: Table[];
  entities: number;
  identityBytes: number;
  save: (PartName & { count: number; bytes: number })[];
}

export interface Script {
  name: string;
  code: string;
  prelude: boolean;
}

export type Trial = { findings: Fault[] } & (Diff | { failure: Fault });

export interface Holder {
  name: string;
  kind: "pointer" | "ref";
  entity: string;
  state: string;
  reached: string | null;
  x?: string;
  badSince?: number;
  text?: string;
  table?: number;
  row?: number;
  freed?: boolean;
}

export interface Use {
  step: number;
  good: boolean;
  reached: string | null;
  x?: string;
}

export interface LessonWorld {
  uses: Use[];
  tables: { capacity: number; rows: { entity: string; x: string }[] }[];
  holders: Holder[];
}

interface Page {
  offset?: number;
  limit?: number;
}

interface InVersion {
  version?: string;
}

export interface Listing extends InVersion {
  open?: string[];
  search?: string;
  terms?: string;
  all?: boolean;
}

export interface Blamed extends Partial<PartName> {
  entity: string;
  member?: string;
}

export interface Saving {
  file?: string;
  message?: string;
  overwrite?: boolean;
}

type None = Record<string, never>;
type OnPart = PartName & { entity: string };
type Log = { changes: Commit[]; more: boolean };

/** For each route, its parameters and its answer. */
export interface Routes {
  state: [None, Status];
  root: [None, { root: string }];
  entities: [
    Page & Listing & { locate?: string },
    { total: number; located?: number; entities: Row[] },
  ];
  entity: [InVersion & { entity: string }, Entity];
  components: [
    None,
    { components: { name: string; component: string; kind: string }[]; presets: string[] },
  ];
  storage: [Page & InVersion, Storage];
  versions: [None, { versions: { name: string; root: string }[] }];
  diff: [Page & { before: string; after: string }, Diff];
  conflicts: [Page, { root: string; total: number; conflicts: Conflict[] }];
  history: [Page, Log];
  blame: [Page & Blamed, Log];
  scripts: [None, { written: boolean; scripts: Script[] }];
  references: [{ steps: string[] }, { plain: LessonWorld; sparse: LessonWorld }];
  try: [Page & { texts: string[] }, Trial];
  keep: [{ name: string }, { root: string }];
  set: [OnPart & { at: Steps; value: Value; gesture?: number }, { warning?: Fault }];
  release: [{ discard?: boolean }, None];
  add: [OnPart, { warning?: Fault }];
  remove: [OnPart, None];
  create: [{ parent?: string; name?: string; preset?: string }, { id: string }];
  delete: [{ entity: string }, None];
  rename: [{ entity: string; name: string }, None];
  move: [{ entity: string; parent?: string }, None];
  undo: [None, None];
  redo: [None, None];
  mode: [{ mode: "edit" | "play"; discard?: boolean }, None];
  apply: [{ texts: string[] }, { root: string }];
  merge: [{ base: string; ours: string; theirs: string }, { root: string }];
  resolve: [{ version: string; index: number; take: "live" | "other" }, { root: string }];
  save: [Saving, None];
}

export type Route = keyof Routes;
export type Question<R extends Route> = Routes[R][0];
export type Answer<R extends Route> = Routes[R][1];

/** A server, or the playground's module. */
export type Backend = (route: string, body: string) => Promise<{ status: number; json: string }>;
