// Two replicas edit one world, on any host.
import { Cairn, History, Key, type ModuleSource } from "cairn-ecs/history";

/** A host that must be given the module cannot compile libsodium either, so it signs nothing. */
export async function editTogether(wasm?: ModuleSource) {
  const cairn = await Cairn.load(wasm);
  const who = wasm ? {} : { key: await Key.open() };
  using ours = new History(cairn.world(), who);
  using theirs = new History(cairn.world(), who);
  ours.world.run(
    "page.flecs",
    'struct Page(text: string)\nPage { text { (Merge, Text) } }\npage { Page: {"b"} }',
  );
  ours.commit();
  theirs.import(ours.export());

  ours.splice("page", "Page", { member: "text", at: 0, insert: "a" });
  theirs.splice("page", "Page", { member: "text", at: 1, insert: "c" });
  ours.commit();
  theirs.commit();
  ours.import(theirs.export());
  return { page: ours.world.get("page", "Page"), root: ours.root().toString() };
}
