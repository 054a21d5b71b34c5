// The blocks and root of W(100k), over @ipld/dag-cbor and node:crypto making the same blocks.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";

import * as cbor from "@ipld/dag-cbor";
import { Cairn } from "cairn-ecs";

import { compare, timed, workload } from "./measure.js";

const { world } = workload(await Cairn.load(), 100_000);
const expected = world.blocks();
const values = expected.blocks.map(([, bytes]) => cbor.decode(bytes));

// Neither side makes a CID object for each block, and `blocks` keeps nothing between calls.
function inCairn() {
  const [time, { root, car }] = timed(() => world.blocks());
  assert.ok(root.equals(expected.root) && Buffer.compare(car, expected.car) === 0);
  return time;
}

function inJavaScript() {
  const [time, digests] = timed(() =>
    values.map((value) => createHash("sha256").update(cbor.encode(value)).digest()),
  );
  assert.ok(digests.every((digest, i) => digest.equals(expected.blocks[i][0].multihash.digest)));
  return time;
}

await compare(inCairn, inJavaScript, 4);
