// Two pages of examples/shared-editor in headless Chromium edit one world through `cairn serve`.
//
// Usage: node pages.js TARBALL. $CHROMIUM names the browser, and $CAIRN the command.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";

import * as vite from "vite";

import { Server, until } from "../server.js";
import { launchChromium } from "./browser.js";

/** Builds the page beside its repository, with the tarball and the tests' own Vite. */
async function publish(t, server) {
  const root = server.folder;
  server.setUpBoard();
  writeFileSync(join(root, "package.json"), '{ "type": "module" }');
  execFileSync("npm", ["install", "--no-audit", "--no-fund", resolve(process.argv[2])], {
    cwd: root,
  });
  const settings = { root, logLevel: "error", configFile: false };
  await vite.build(settings);
  const site = await vite.preview({ ...settings, preview: { host: "127.0.0.1", port: 0 } });
  t.after(() => site.close());
  return site.resolvedUrls.local[0];
}

const textsOf = (page) =>
  page.locator("textarea").evaluateAll((all) => all.map(({ value }) => value).sort());

async function type(page, key, text) {
  await page.locator("textarea").first().press(key);
  await page.keyboard.type(text);
}

test("two pages edit one world and see each other's edits", async (t) => {
  const server = new Server(t);
  const address = await publish(t, server);
  await server.start("board.repo");
  const browser = await launchChromium(t);
  const failures = [];
  const pages = [await browser.newPage(), await browser.newPage()];
  const [left, right] = pages;
  for (const page of pages) {
    page.on("pageerror", (error) => failures.push(error));
    await page.goto(`${address}?server=${server.url}`);
  }
  const allShow = (...texts) =>
    Promise.all(pages.map((page) => until(async () => `${await textsOf(page)}` === `${texts}`)));
  const allAre = (state) =>
    Promise.all(pages.map((page) => page.locator("#state", { hasText: state }).waitFor()));
  await allAre("online");
  await allShow("Open this page twice.");

  await Promise.all([
    type(left, "Control+Home", "<b>Left</b> "),
    type(right, "Control+End", " Right 😀"),
  ]);
  let text = "<b>Left</b> Open this page twice. Right 😀";
  await allShow(text);

  await left.mouse.move(50, 90);
  await left.mouse.down();
  await left.mouse.move(350, 290, { steps: 5 });
  await left.mouse.up();
  const isAt = async (selector, x, y) => {
    const box = await right.locator(selector).boundingBox();
    return box?.x === x && box.y === y;
  };
  await until(async () => (await isAt(".note", 340, 280)) && isAt(".pointer", 350, 290));
  await left.click("#undo");
  await until(() => isAt(".note", 40, 80));
  await left.click("#redo");
  await until(() => isAt(".note", 340, 280));

  await server.kill();
  await allAre("offline");
  await type(left, "Control+Home", "Offline. ");
  await right.click("#add");
  await server.start("board.repo");
  text = `Offline. ${text}`;
  await allShow("", text);

  await right.click("#undo");
  await allShow(text);
  assert.ok(server.cairn("show", "board.repo", "--json").includes("Offline. <b>Left</b> Open"));
  server.cairn("verify", "board.repo");
  assert.deepEqual(failures, []);
});
