// All that the package offers.
/// <reference lib="esnext.disposable" preserve="true" />
export { CID } from "multiformats/cid";

export { type BlobRange, readBlob } from "./blob.js";
export {
  type Block,
  type Blocks,
  cidOf,
  type GetBlock,
  MemoryBlockStore,
  readCar,
} from "./blocks.js";
export { Cairn, Cairn as Flecs, type WorldOptions } from "./cairn.js";
export { checkDocument, checkEntity, checkLayouts, type KnownLayouts, lint } from "./check.js";
export { DAG_CBOR, type Link, RAW } from "./cid.js";
export {
  type Change,
  type ChangeKind,
  type DetailedChange,
  diff,
  type DiffOptions,
  type FieldChange,
} from "./diff.js";
export {
  CairnError,
  type ErrorCode,
  FormatError,
  LayoutError,
  OutOfMemoryError,
  type Place,
  ScriptError,
} from "./errors.js";
export type * from "./format.js";
export type { ModuleSource } from "./load.js";
export type { Dropped, Migrations, TypeChange, Verdict } from "./migration.js";
export { type PatchConflict, ConflictError, Patch } from "./patch.js";
export type { Column, Rows } from "./rows.js";
export type { Code, RunOptions } from "./script.js";
export type { Input } from "./values.js";
export {
  type PartPath,
  type Restored,
  type RestoreOptions,
  type SaveOptions,
  type Selection,
  World,
} from "./world.js";
