// Finding, compiling and starting the module.
import { CairnError } from "./errors.js";
import { bytesOf, Module } from "./module.js";

/** Text is a URL or, where there are files, a path. */
export type ModuleSource =
  ArrayBuffer | ArrayBufferView | URL | string | Response | WebAssembly.Module;

interface Files {
  readFileSync(path: URL | string): Uint8Array<ArrayBuffer>;
}

let bundled: WebAssembly.Module | undefined;

/** It serves the functions that need no world. */
let latest: Module | undefined;

/** Asked for in this way, Node's module is hidden from bundlers, which would look for it. */
function files(): Files | undefined {
  const host = globalThis as { process?: { getBuiltinModule?(name: string): Files | undefined } };
  return host.process?.getBuiltinModule?.("node:fs");
}

function bundledUrl(): URL | undefined {
  try {
    return new URL("./cairn.wasm", import.meta.url);
  } catch {
    return undefined;
  }
}

function isCompiled(source: unknown): boolean {
  return source instanceof WebAssembly.Module;
}

async function compile(source: ModuleSource): Promise<WebAssembly.Module> {
  if (isCompiled(source)) {
    return source;
  }
  if (source instanceof URL || typeof source === "string") {
    const address = String(source);
    const disk = /^(https?|data|blob):/i.test(address) ? undefined : files();
    return compile(
      disk?.readFileSync(address.startsWith("file:") ? new URL(address) : address) ??
        (await fetch(source)),
    );
  }
  if (!(source instanceof Response)) {
    return WebAssembly.compile(bytesOf(source as ArrayBuffer) as Uint8Array<ArrayBuffer>);
  }
  if (!source.ok) {
    throw new CairnError(
      "io",
      `cannot fetch ${source.url || "the module"}: status ${source.status}`,
    );
  }
  return source.headers.get("content-type") === "application/wasm" &&
    "compileStreaming" in WebAssembly
    ? WebAssembly.compileStreaming(source)
    : WebAssembly.compile(await source.arrayBuffer());
}

async function compileBundled(): Promise<WebAssembly.Module> {
  const url = bundledUrl();
  if (!url) {
    throw new CairnError("argument", 'import "cairn-ecs/cairn.wasm" and pass it to Cairn.load');
  }
  return (bundled ??= await compile(url));
}

export async function loadModule(source?: ModuleSource | Promise<ModuleSource>): Promise<Module> {
  const compiled = await (source === undefined ? compileBundled() : compile(await source));
  return (latest = new Module(await WebAssembly.instantiate(compiled, {})));
}

export async function anyModule(): Promise<Module> {
  return latest?.isUsable ? latest : loadModule();
}

/** Where there are no files, `Cairn.load` must have come first. */
export function anyModuleNow(): Module {
  if (latest?.isUsable) {
    return latest;
  }
  const url = bundledUrl();
  const bytes = url?.protocol === "file:" ? files()?.readFileSync(url) : undefined;
  if (!bytes) {
    throw new CairnError("state", "the module is not loaded: await Cairn.load() first");
  }
  bundled ??= new WebAssembly.Module(bytes);
  return (latest = new Module(new WebAssembly.Instance(bundled)));
}
