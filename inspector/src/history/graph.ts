// Laying out the graph of changes in lanes, a row at a time, latest first.
import type { Commit } from "../api/types";

export interface GraphRow {
  lane: number;
  /** Lanes that go by, that end at this change, and that leave it for its parents. */
  passing: number[];
  arriving: number[];
  leaving: number[];
}

export function layOut(commits: Commit[]): { rows: GraphRow[]; width: number } {
  // The change that each lane is on its way to.
  const lanes: (string | undefined)[] = [];
  const freeLane = () =>
    lanes.includes(undefined) ? lanes.indexOf(undefined) : lanes.push(undefined) - 1;
  const lanesWhere = (test: (id: string) => boolean) =>
    lanes.flatMap((id, lane) => (id !== undefined && test(id) ? lane : []));

  const rows = commits.map(({ id, parents }) => {
    const arriving = lanesWhere((awaited) => awaited === id);
    const passing = lanesWhere((awaited) => awaited !== id);
    const lane = arriving[0] ?? freeLane();
    for (const ended of arriving) lanes[ended] = undefined;
    const leaving = parents.map((parent, index) => {
      const taken =
        index === 0 ? lane : lanes.includes(parent) ? lanes.indexOf(parent) : freeLane();
      lanes[taken] = parent;
      return taken;
    });
    return { lane, passing, arriving, leaving };
  });
  return { rows, width: lanes.length };
}
