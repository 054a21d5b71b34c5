// The larger build of the module, which has merging, history and access.
import { Cairn as Core } from "../cairn.js";
import { type Build, loadModule, type ModuleSource } from "../load.js";
import { offerHashing } from "./questions.js";

export const WITH_HISTORY: Build = {
  file: "history.wasm",
  mark: "js_merge",
  locate: () => new URL("../history.wasm", import.meta.url),
};

/** Its worlds can have a `History`. */
export class Cairn extends Core {
  /** Loads the bundled `history.wasm`, or the one that is given. */
  static override async load(source?: ModuleSource | Promise<ModuleSource>): Promise<Cairn> {
    const module = await loadModule(WITH_HISTORY, source);
    offerHashing(module);
    return new Cairn(module);
  }
}
