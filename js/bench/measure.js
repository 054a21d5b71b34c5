// What the rows that run in Node share. Each prints its result for cairn-bench to read.

/** Runs the sides in turn and prints the best of each. A side gives the cost of its work alone. */
export async function compare(cairn, baseline, rounds) {
  const best = [Infinity, Infinity];
  for (let round = 0; round < rounds; round++) {
    best[0] = Math.min(best[0], await cairn());
    best[1] = Math.min(best[1], await baseline());
  }
  console.log(best.join(" "));
}

/** Gives the milliseconds that `work` takes, and its result. */
export function timed(work) {
  const start = performance.now();
  const result = work();
  return [performance.now() - start, result];
}

/** W(n): unnamed entities, each with a position, a velocity and health. */
export function workload(cairn, count) {
  let state = 1;
  const random = () => (state = (state * 48271) % 0x7fffffff) / 0x7fffffff;
  const world = cairn.world({ seed: 0x5eed5eed5eed5eedn });
  world.run(
    "types.flecs",
    `struct Position(x: f32, y: f32, z: f32)
     struct Velocity(x: f32, y: f32, z: f32)
     struct Health(current: i32, max: i32)`,
  );
  world.endPrelude();
  const rows = world.createMany(count, ["Position", "Velocity", "Health"]);
  for (const vector of ["Position", "Velocity"]) {
    rows.setColumn(
      vector,
      rows.column(vector).map(() => random() * 2000 - 1000),
    );
  }
  rows.setColumn(
    "Health",
    rows.column("Health").map(() => random() * 101),
  );
  return { world, rows, random };
}
