// The public trace of two people typing at once, and how two replicas replay it.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";

import { History } from "cairn-ecs/history";

const data =
  process.env.CAIRN_TEST_DATA ?? fileURLToPath(new URL("../../../shared/data", import.meta.url));
const file = resolve(data, "text-traces/friendsforever.json.gz");

/** Undefined where the test data is absent. */
export const readTrace = () =>
  existsSync(file) ? JSON.parse(gunzipSync(readFileSync(file))) : undefined;

/**
 * Each transaction is one commit and one message. Before it, its author takes just those messages
 * that it had seen. Gives both texts, once each has all.
 */
export function replay(transactions, replicas) {
  const messages = [[], []];
  const taken = [0, 0];
  const catchUp = (agent, count) => {
    if (count > taken[agent]) {
      replicas[agent].take(messages[1 - agent].slice(taken[agent], count));
      taken[agent] = count;
    }
  };
  const seen = [];
  for (const { parents, agent, patches } of transactions) {
    const counts = [0, 1].map((each) => Math.max(0, ...parents.map((at) => seen[at][each])));
    catchUp(agent, counts[1 - agent]);
    counts[agent] = messages[agent].push(replicas[agent].type(patches));
    seen.push(counts);
  }
  return replicas.map((replica, agent) => {
    catchUp(agent, messages[1 - agent].length);
    return replica.finish();
  });
}

export function cairnReplicas(cairn) {
  const histories = [0, 1].map((n) => new History(cairn.world(), { actor: `${n}`.repeat(64) }));
  const script = 'struct Page(text: string)\nPage { text { (Merge, Text) } }\npage { Page: {""} }';
  histories[0].world.run("page.flecs", script);
  histories[0].commit({ time: 0 });
  histories[1].import(histories[0].export());
  return histories.map((history) => ({
    take: (messages) => history.import(messages),
    type(patches) {
      const { heads } = history;
      for (const [at, remove, insert] of patches) {
        history.splice("page", "Page", { member: "text", at, remove, insert });
      }
      history.commit({ time: 0 });
      return history.export(heads);
    },
    finish() {
      const { text } = history.world.get("page", "Page");
      history.world.dispose();
      return text;
    },
  }));
}
