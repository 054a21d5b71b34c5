// A second writer of docs/format.md, from that page alone: a document in, its root CID out.
import { createHash } from "node:crypto";

import * as cbor from "@ipld/dag-cbor";
import { CID } from "multiformats/cid";
import * as Digest from "multiformats/hashes/digest";

const MAX_INLINE = 32;
const PART_KEYS = ["off", "tags", "bases", "pairs", "overrides", "components"];

const sha256 = (bytes) => createHash("sha256").update(bytes).digest();
const hex = (id) => Buffer.from(id).toString("hex");

export function cidOf(bytes) {
  return CID.createV1(cbor.code, Digest.create(0x12, sha256(bytes)));
}

const link = (value) => cidOf(cbor.encode(value));

export function deriveId(parent, name) {
  const message = [parent ?? Buffer.alloc(16), Buffer.from("n"), Buffer.alloc(8), Buffer.from(name)];
  return new Uint8Array(sha256(Buffer.concat(message)).subarray(0, 16));
}

function withoutEmpty(map) {
  const isEmpty = (value) => value === null || (Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(map).filter(([, value]) => !isEmpty(value)));
}

function treeNode(entries, height) {
  const runs = [[]];
  const own = [];
  for (const entry of entries) {
    if (entry.height === height) {
      own.push(entry);
      runs.push([]);
    } else {
      runs.at(-1).push(entry);
    }
  }
  const below = (run) => (run.length ? treeNode(run, height - 1) : null);
  const e = own.map(({ key, value }, i) => {
    let p = 0;
    while (i > 0 && p < key.length && key[p] === own[i - 1].key[p]) p++;
    return { k: key.subarray(p), p, t: below(runs[i + 1]), v: value };
  });
  return link({ e, l: below(runs[0]) });
}

const byKey = (entries) => entries.toSorted(([a], [b]) => Buffer.compare(a, b));

function tree(entries) {
  const measured = byKey(entries).map(([key, value]) => ({
    key,
    value,
    height: Math.clz32(sha256(key).readUInt32BE()) >> 1,
  }));
  return treeNode(measured, Math.max(0, ...measured.map((entry) => entry.height)));
}

function order(ids) {
  if (ids.length <= MAX_INLINE) return ids;
  let items = ids;
  let cutByte = (id) => sha256(id)[0];
  do {
    const chunks = [[]];
    for (const item of items) {
      const chunk = chunks.at(-1);
      chunk.push(item);
      if ((cutByte(item) < 8 && chunk.length >= 2) || chunk.length === 1024) chunks.push([]);
    }
    items = chunks.filter((chunk) => chunk.length).map(link);
    cutByte = (cid) => cid.multihash.digest[0];
  } while (items.length > 1);
  return items[0];
}

function parts(record) {
  const lists = PART_KEYS.map((key) => [key, record[key]]);
  return { ...Object.fromEntries(lists), order: order(record.order) };
}

export function rootOf({ version, entities }) {
  const content = entities.filter((record) => record.role === "content");
  const selected = new Set(content.map((record) => hex(record.id)));
  const holderOf = ({ parent }) => (parent && selected.has(hex(parent)) ? hex(parent) : "");

  const keyOf = (record) => {
    const own = record.name === null ? [[0xff], record.id] : [record.name];
    const above = record.parent && !holderOf(record) ? [[0xfe], record.parent] : [];
    return Buffer.concat([...above, ...own].map((piece) => Buffer.from(piece)));
  };
  const childrenOf = (holder) => {
    const held = content.filter((record) => holderOf(record) === holder);
    const entries = held.map((record) => [keyOf(record), entityBlock(record)]);
    return entries.length > MAX_INLINE ? tree(entries) : byKey(entries);
  };
  const entityBlock = (record) => {
    const { id, name, layout } = record;
    return link(withoutEmpty({ id, name, layout, ...parts(record), children: childrenOf(hex(id)) }));
  };
  const reference = (record) => {
    const { id, name, path, parent, layout, role } = record;
    const shown = role === "content" ? {} : parts(record);
    return [id, link(withoutEmpty({ id, name, path, parent, layout, ...shown }))];
  };

  const used = new Set(
    entities.flatMap((record) => {
      const firsts = [...record.pairs, ...record.overrides, ...record.off].map(([first]) => first);
      return [...record.tags, ...record.bases, ...firsts].map(hex);
    }),
  );
  const prefab = hex(["flecs", "core", "Prefab"].reduce(deriveId, null));
  const isDefinition = (record) =>
    record.role === "definition" ||
    (record.role === "content" &&
      (record.layout || used.has(hex(record.id)) || record.tags.map(hex).includes(prefab)));

  return link(
    withoutEmpty({
      version,
      children: childrenOf(""),
      definitions: tree(entities.filter(isDefinition).map(reference)),
      outside: tree(entities.filter((record) => record.role === "outside").map(reference)),
    }),
  );
}
