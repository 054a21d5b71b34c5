// A folder of files for each test, the programs that serve it, and a page that must stay sound.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

import { test as base, expect, type Page } from "@playwright/test";

export { expect };

export const top = resolve(import.meta.dirname, "../..");
export const build = process.env.CAIRN_BUILD ?? join(top, "build/test");
export const cairn = join(build, "cairn");

export const harbour = readFileSync(join(top, "inspector/src/playground/harbour.flecs"), "utf8");
export const kinds = readFileSync(join(top, "tests/inspector/kinds.flecs"), "utf8");

export class Workshop {
  readonly folder = mkdtempSync(join(tmpdir(), "cairn-"));
  private readonly running: ChildProcess[] = [];
  private readonly options = {
    cwd: this.folder,
    env: { PATH: process.env.PATH, HOME: this.folder, GIT_CONFIG_NOSYSTEM: "1" },
  };

  constructor(private readonly page: Page) {}

  write(name: string, contents: string): string {
    writeFileSync(join(this.folder, name), contents);
    return name;
  }

  read(name: string): string {
    return readFileSync(join(this.folder, name), "utf8");
  }

  run(program: string, ...words: string[]): string {
    return execFileSync(program, words, { ...this.options, encoding: "utf8", stdio: "pipe" });
  }

  /** Starts a program, and opens the URL that it prints. */
  async serve(program: string, ...words: string[]) {
    const child = spawn(program, words, { ...this.options, stdio: ["ignore", "pipe", "ignore"] });
    this.running.push(child);
    const exited = once(child, "exit").then(([status]) => status as number | null);
    for await (const url of createInterface(child.stdout)) {
      if (!url.startsWith("http")) continue;
      child.stdout.resume();
      await this.page.goto(url);
      return { url, exited, stop: () => child.kill() };
    }
    throw new Error(`${program} printed no URL`);
  }

  inspect(...words: string[]) {
    return this.serve(cairn, "inspect", ...words);
  }

  close(): void {
    for (const child of this.running) child.kill();
    rmSync(this.folder, { recursive: true });
  }
}

export const test = base.extend<{ workshop: Workshop }>({
  workshop: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!/^(data:|blob:|http:\/\/127\.0\.0\.1:)/.test(request.url())) faults.push(request.url());
    });
    const workshop = new Workshop(page);
    await use(workshop);
    workshop.close();
    expect(faults).toEqual([]);
  },
});

export const row = (page: Page, name: string) => page.getByRole("treeitem", { name, exact: true });
export const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const button = (page: Page, name: string | RegExp) =>
  page.getByRole("button", { name, exact: true });
export const field = (page: Page, component: string, member: string) =>
  card(page, component).getByLabel(member, { exact: true });
export const show = (page: Page, view: string) => page.getByRole("link", { name: view }).click();

export async function enter(page: Page, component: string, member: string, text: string) {
  await field(page, component, member).fill(text);
  await page.keyboard.press("Enter");
}

/** The three versions of harbour.flecs that merge with conflicts, as names in the folder. */
export function writeForks(workshop: Workshop): string[] {
  const ours = harbour.replace("Helm: {12.5", "Helm: {9").replace('"timber"', '"salt"');
  const theirs = harbour.replace("Helm: {12.5", "Helm: {21").replace('"timber"', '"wool"');
  return [
    workshop.write("base.flecs", harbour),
    workshop.write("ours.flecs", ours.replace("{80, -25.5}", "{70, -25.5}")),
    workshop.write("theirs.flecs", theirs.replace("{White, 0.9}", "{Red, 1}")),
  ];
}
