// Two versions of a site, and what differs between them. It runs on every host.
import { Cairn, diff, MemoryBlockStore } from "cairn-ecs";

export async function compareSites(wasm?: WebAssembly.Module) {
  const cairn = await Cairn.load(wasm);
  using world = cairn.world();

  world.run(
    "site.flecs",
    `struct Title(text: string)
     Title { text { (Merge, Text) } }
     site {
       OrderedChildren
       intro { Title: {text: "Hello"} }
     }`,
  );
  const before = world.blocks(["site"]); // { root, blocks, car }
  world.set("site.intro", "Title", { text: "Hi" });
  const after = world.blocks(["site"]);

  const store = new MemoryBlockStore();
  store.putAll(before);
  store.putAll(after);
  const changes = await diff(before.root, after.root, (cid) => store.get(cid));
  // [{ path: "site.intro", kind: "changed" }]

  const paths = world.snapshot(["site"]).entities.map((entity) => entity.path);
  return { root: after.root.toString(), changes, paths };
}
