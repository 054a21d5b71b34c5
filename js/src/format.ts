// The snapshot format's shapes, as they decode. docs/format.md gives their meanings.
import type { CID } from "multiformats/cid";

/** A stable id: 16 bytes. */
export type Id = Uint8Array;

/** A reference to an entity, which is by its stable id. */
export type Ref = Id;

/**
 * A value as a snapshot has it. An integer past 2^53 is a bigint. In a float's place, the text
 * "NaN", "Infinity", "-Infinity" or "-0" stands for that number.
 */
export type Value =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | CID
  | Value[]
  | { [member: string]: Value };

export type Part = [Ref] | [relationship: Ref, target: Ref];

export type Pair =
  [relationship: Ref, target: Ref] | [relationship: Ref, target: Ref, layout: CID, value: Value];

export type Component = [layout: CID, value: Value];

export type MergeRule = "KeepBoth" | "LastWriter" | "Counter" | "AddWins" | "Text";

export type SyncMode = "LatestOnly" | "Ephemeral";

export type IntegerKind = "char" | "byte" | `${"u" | "i"}${8 | 16 | 32 | 64 | "ptr"}`;

export type PrimitiveKind =
  | IntegerKind
  | "bool"
  | "f16"
  | "bf16"
  | "f32"
  | "f64"
  | "string"
  | "entity"
  | "id"
  | "bytes"
  | "blob"
  | "any";

export interface Member {
  name: string;
  layout: Layout;
  sync?: SyncMode;
  merge?: MergeRule;
  unit?: string;
  min?: Value;
  max?: Value;
  nonZero?: true;
  catalogue?: string;
  validate?: string;
}

export interface Constant {
  name: string;
  value: number | bigint;
}

export type Layout = {
  type?: Ref;
  sync?: SyncMode;
  merge?: MergeRule;
  default?: Value;
  validate?: string;
} & (
  | { kind: PrimitiveKind | "runtime" }
  | { kind: "struct" | "union"; members: Member[] }
  | { kind: "enum" | "bitmask"; base: IntegerKind; constants: Constant[] }
  | { kind: "array"; element: Layout; count: number }
  | { kind: "vector" | "option"; element: Layout }
  | { kind: "map"; key: Layout; element: Layout }
);

/** An entity's record in a document. */
export interface Entity {
  role: "content" | "definition" | "outside";
  id: Id;
  name: string | null;
  parent: Ref | null;
  path: string;
  layout: CID | null;
  tags: Ref[];
  bases: Ref[];
  pairs: Pair[];
  components: Component[];
  overrides: Part[];
  off: Part[];
  order: Ref[];
  isa: Ref[];
  inherited: { from: Ref; part: Part }[];
}

/** An entity's block in the DAG. Only a reference block has `path` and `parent`. */
export interface EntityBlock {
  id: Id;
  name?: string;
  path?: string;
  parent?: Ref;
  layout?: CID;
  tags?: Ref[];
  bases?: Ref[];
  pairs?: Pair[];
  components?: Component[];
  overrides?: Part[];
  off?: Part[];
  order?: Ref[] | CID;
  children?: [key: Uint8Array, block: CID][] | CID;
}

export interface Document {
  version: 1;
  layouts: { hash: CID; layout: Layout; path: string }[];
  entities: Entity[];
}

/** What snapshots leave out as Ephemeral. */
export interface Ephemeral {
  version: 1;
  entities: {
    id: Id;
    path: string;
    parts: { part: Part; paths: string[]; value?: Value; members?: Value }[];
  }[];
}
