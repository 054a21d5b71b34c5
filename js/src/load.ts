// Finding, compiling and starting the module.
import { CairnError } from "./errors.js";
import { bytesOf, type Export, Module } from "./module.js";

/** Text is a URL or, where there are files, a path. */
export type ModuleSource =
  ArrayBuffer | ArrayBufferView | URL | string | Response | WebAssembly.Module;

interface Files {
  readFileSync(path: URL | string): Uint8Array<ArrayBuffer>;
}

/** One of the package's modules. */
export interface Build {
  readonly file: string;
  /** An export that the smaller builds lack. */
  readonly mark: Export;
  /** Bundlers find the file by the form of this expression. */
  locate(): URL;
  bundled?: WebAssembly.Module;
  /** It serves the functions that need no world. */
  latest?: Module;
}

export const CORE: Build = {
  file: "cairn.wasm",
  mark: "js_answer",
  locate: () => new URL("./cairn.wasm", import.meta.url),
};

/** Asked for in this way, Node's module is hidden from bundlers, which would look for it. */
function files(): Files | undefined {
  const host = globalThis as { process?: { getBuiltinModule?(name: string): Files | undefined } };
  return host.process?.getBuiltinModule?.("node:fs");
}

function bundledUrl(build: Build): URL | undefined {
  try {
    return build.locate();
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
  // Node loads its whole HTTP client when `Response` is first named.
  if (ArrayBuffer.isView(source) || !(source instanceof Response)) {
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

async function compileBundled(build: Build): Promise<WebAssembly.Module> {
  const url = bundledUrl(build);
  if (!url) {
    throw new CairnError("argument", `import "cairn-ecs/${build.file}" and pass it to Cairn.load`);
  }
  return (build.bundled ??= await compile(url));
}

/** Every build has all that the core has. */
function adopt(build: Build, instance: WebAssembly.Instance): Module {
  if (!(build.mark in instance.exports)) {
    throw new CairnError("argument", `this WebAssembly module is not ${build.file}`);
  }
  return (CORE.latest = build.latest = new Module(instance));
}

export async function loadModule(
  build: Build,
  source?: ModuleSource | Promise<ModuleSource>,
): Promise<Module> {
  const compiled = await (source === undefined ? compileBundled(build) : compile(await source));
  return adopt(build, await WebAssembly.instantiate(compiled, {}));
}

export async function anyModule(): Promise<Module> {
  return CORE.latest?.isUsable ? CORE.latest : loadModule(CORE);
}

/** Where there are no files, `Cairn.load` must have come first. */
export function anyModuleNow(build = CORE): Module {
  if (build.latest?.isUsable) {
    return build.latest;
  }
  const url = bundledUrl(build);
  const bytes = url?.protocol === "file:" ? files()?.readFileSync(url) : undefined;
  if (!bytes) {
    throw new CairnError("state", `${build.file} is not loaded: await Cairn.load() first`);
  }
  build.bundled ??= new WebAssembly.Module(bytes);
  return adopt(build, new WebAssembly.Instance(build.bundled));
}
