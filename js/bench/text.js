// Two replicas replay the text trace, unsigned, over loro-crdt doing the same.
import assert from "node:assert/strict";

import { Cairn } from "cairn-ecs/history";
import { LoroDoc } from "loro-crdt";

import { compare, timed } from "./measure.js";
import { cairnReplicas, readTrace, replay } from "./trace.js";

const cairn = await Cairn.load();
const { txns, endContent } = readTrace();

function loroReplica(agent) {
  const document = new LoroDoc();
  const text = document.getText("text");
  document.setPeerId(agent);
  return {
    take: (messages) => document.importBatch(messages),
    type(patches) {
      const from = document.oplogVersion();
      patches.forEach(([at, remove, insert]) => text.splice(at, remove, insert));
      document.commit();
      return document.export({ mode: "update", from });
    },
    finish: () => text.toString(),
  };
}

function measure(replicas) {
  const [time, texts] = timed(() => replay(txns, replicas));
  assert.deepEqual(texts, [endContent, endContent]);
  return time;
}

await compare(
  () => measure(cairnReplicas(cairn)),
  () => measure([0, 1].map(loroReplica)),
  3,
);
