// All that the package offers, on the larger build, with merging, history, access and sync.
/// <reference lib="esnext.disposable" preserve="true" />
export * from "../index.js";

export type { Connection, ConnectionState, ConnectOptions, Peer } from "../sync/connection.js";
export { Remote, type RemoteOptions } from "../sync/remote.js";
export { RemoteError } from "../sync/requests.js";
export type { Synced } from "../sync/transfer.js";
export type { Access, Grant, Level } from "./access.js";
export type { Update } from "./branch.js";
export { Cairn, Cairn as Flecs } from "./build.js";
export { type Entry, type Refusal, RefusedError, type Version } from "./entry.js";
export {
  type ChangeOptions,
  type CheckoutOptions,
  type CommitOptions,
  History,
  type HistoryOptions,
  type LogOptions,
  type Splice,
} from "./history.js";
export { type Actor, Key } from "./key.js";
export {
  conflictsOf,
  merge,
  type Conflict,
  type Merged,
  type MergeOptions,
  type Resolution,
  resolve,
  type Resolver,
  type Side,
  type Snapshot,
} from "./merge.js";
export type { ChangedPart, Validators } from "./validators.js";
