// The module writes the same CAR files as the native command in $CAIRN.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { cairn, fromRoot, scene } from "./support.js";

const root = fileURLToPath(fromRoot(""));
const command = process.env.CAIRN ?? resolve(root, "build/cairn");
const data = resolve(root, process.env.CAIRN_TEST_DATA ?? "../shared/data", "flecs-script");

/** Runs `[name, code]` for each script, or else gives the line that failed. */
function inModule(scripts) {
  const world = cairn.world();
  const files = (path) => (existsSync(path) ? readFileSync(path) : undefined);
  try {
    scripts.forEach(([name, code]) => world.run(name, code, { files }));
    return Buffer.from(world.blocks().car).toString("base64");
  } catch (error) {
    return error.line ?? error.reason;
  } finally {
    world.dispose();
  }
}

function natively(sources, input) {
  const words = ["snapshot", ...sources, "-o", "-", "--format", "car"];
  const { status, stdout, stderr, error } = spawnSync(command, words, {
    input,
    maxBuffer: 1 << 30,
  });
  assert.ifError(error);
  return status
    ? Number(/:(\d+):\d+: /.exec(stderr)?.[1] ?? assert.fail(`${stderr}`))
    : stdout.toString("base64");
}

function compare(code) {
  const car = inModule([["-", code]]);
  assert.ok(car.length > 1000, `the script failed: ${car}`);
  assert.ok(car === natively(["-"], code));
}

test("one of everything gives the same bytes", () => compare(scene));

test("numbers, maths and the integers of a pointer's size give the same bytes", () => {
  const ofOne = `sin cos tan atan sinh cosh tanh asinh exp exp2 abs ceil floor round sqr`;
  const calls = [
    ...ofOne.split(" ").map((name) => `${name}(x)`),
    ...["log", "log2", "log10", "sqrt"].map((name) => `${name}(math.abs(x))`),
    ...["asin", "acos", "atanh"].map((name) => `${name}(math.sin(x))`),
    ...[
      "acosh(x * x + 1)",
      "pow(math.abs(x), 0.37)",
      "atan2(x, 3)",
      "ldexp(x, 5)",
      "perlin2(x, 0.3)",
    ],
  ];
  compare(`
    using flecs.script
    vector Reals(f64)
    struct Wide(u: uptr, i: iptr, f: f32, h: f16, text: string)
    const rng = math.Rng: {seed: 5}
    for i in 0..400 {
      const x: (i - 200.5) * (i - 200.5) * (i - 200.5) * 0.000613
      _ {
        Reals: [${calls.map((call) => `math.${call}`)}, rng.f(1), math.sin(x * 1e200)]
        Wide: {18446744073709551615, -9223372036854775807 + i, x, x, "{x} {x:.17e} {rng.u(1000)}"}
      }
    }`);
});

const skip = !existsSync(data) && `there is no ${data}`;

test(
  "every script of the test data gives the same bytes, or fails at the same line",
  { skip },
  () => {
    const cases = JSON.parse(readFileSync(resolve(data, "cases.json")));
    const differing = cases.filter(({ files }) => {
      const paths = files.map((file) => resolve(data, file));
      return inModule(paths.map((path) => [path, readFileSync(path)])) !== natively(paths);
    });
    assert.ok(cases.length > 0);
    assert.deepEqual(
      differing.map(({ name }) => name),
      [],
    );
  },
);
