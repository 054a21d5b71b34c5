// The strict readers, for what comes from elsewhere.
import { type Link, packCids, toCid } from "./cid.js";
import type { CairnError } from "./errors.js";
import type { Document, Entity, EntityBlock } from "./format.js";
import { anyModuleNow } from "./load.js";
import { bytesOf, checkName } from "./module.js";
import { decode, encode } from "./values.js";

function encoded(value: unknown): Uint8Array {
  return value instanceof Uint8Array ? value : encode(value);
}

function decoded(value: unknown): unknown {
  return value instanceof Uint8Array ? decode(value) : value;
}

/** Checks a whole document, decoded or as bytes: its keys, references, layouts and values. */
export function checkDocument(value: unknown): Document {
  anyModuleNow().call("js_check", encoded(value), undefined, 0);
  return decoded(value) as Document;
}

/**
 * Checks the form of a document's record or of an entity's block, decoded or as bytes. Whether its
 * values fit their layouts, only `checkDocument` can tell.
 */
export function checkEntity(value: unknown): Entity | EntityBlock {
  anyModuleNow().call("js_check_entity", encoded(value));
  return decoded(value) as Entity | EntityBlock;
}

/** Layout hashes: a list or set of them, or a Map or object that has them under any keys. */
export type KnownLayouts =
  readonly Link[] | ReadonlySet<Link> | ReadonlyMap<string, Link> | Readonly<Record<string, Link>>;

/** Throws a LayoutError, naming the type, unless each of the document's layouts is known. */
export function checkLayouts(document: Document | Uint8Array, known: KnownLayouts): void {
  const isCollection = known instanceof Map || known instanceof Set;
  const links = (isCollection ? [...known.values()] : Object.values(known)) as Link[];
  anyModuleNow().call("js_check", encoded(document), packCids(links.map(toCid)));
}

/**
 * Finds all in a script but declarations, types, prefabs, pairs and literals, and runs nothing.
 * The findings are given, in the order of the text. A syntax error is thrown.
 */
export function lint(name: string, code: string | Uint8Array): CairnError[] {
  return anyModuleNow()
    .call("js_lint", checkName(name), bytesOf(code))
    .list((reply) => reply.finding());
}
