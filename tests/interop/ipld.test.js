// The JavaScript IPLD libraries read what the command in $CAIRN writes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";

import { CarReader } from "@ipld/car";
import * as cbor from "@ipld/dag-cbor";
import * as json from "@ipld/dag-json";

import { cidOf, deriveId, rootOf } from "./format.js";

const golden = readFileSync(fileURLToPath(new URL("../golden/scene.flecs", import.meta.url)));
const crowd = Array.from({ length: 3000 }, (_, i) => `${i % 3 ? `n${i}` : "_"} { i32: ${i} }`);
const script = `${golden}\ncrowd {\nOrderedChildren\n${crowd.join("\n")}\n}\n`;

function snapshot(format, options) {
  const words = ["snapshot", "-", "-o", "-", "--format", format, ...options];
  const settings = { input: script, stdio: "pipe", maxBuffer: 1 << 28 };
  return new Uint8Array(execFileSync(process.env.CAIRN, words, settings));
}

const selections = {
  "the whole world": [],
  "chosen roots": ["--root", "harbour.tug", "--root", "crowd"],
  "a tag": ["--tagged", "Afloat"],
};

for (const [name, options] of Object.entries(selections)) {
  describe(name, () => {
    const readCar = () => CarReader.fromBytes(snapshot("car", options));

    test("every block of the CAR encodes again to its CID, and is there once", async () => {
      const seen = new Set();
      for await (const { cid, bytes } of (await readCar()).blocks()) {
        assert.equal(cidOf(cbor.encode(cbor.decode(bytes))).toString(), cid.toString());
        assert.ok(!seen.has(cid.toString()));
        seen.add(cid.toString());
      }
      assert.ok(seen.size > 10);
    });

    test("a second writer gets the CAR's root from the document", async () => {
      const roots = await (await readCar()).getRoots();
      const document = cbor.decode(snapshot("cbor", options));
      assert.deepEqual(roots.map(String), [rootOf(document).toString()]);
    });

    test("the JSON document is the CBOR one", () => {
      const fromJson = cbor.encode(json.decode(snapshot("json", options)));
      assert.equal(Buffer.compare(fromJson, snapshot("cbor", options)), 0);
    });
  });
}

test("a record says what its entity is an instance of and inherits", () => {
  const { entities } = cbor.decode(snapshot("cbor", []));
  const idOf = (path) => path.split(".").reduce(deriveId, null);
  const tug = entities.find((record) => record.path === "harbour.tug");
  assert.deepEqual(tug.id, idOf("harbour.tug"));
  assert.deepEqual(tug.isa, [idOf("Tug"), idOf("Boat")]);
  assert.deepEqual(tug.inherited, [{ from: idOf("Tug"), part: [idOf("Paint")] }]);
});
