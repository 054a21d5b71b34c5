// The playground, as static files. With $CAIRN_PICTURES, a picture of each view goes to that folder.
import { join } from "node:path";

import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { preview, type PreviewServer } from "vite";

import { button, enter, expect, field, row, show, test, top, writeForks } from "./harness";

let server: PreviewServer;
const open = (page: Page) => page.goto(server.resolvedUrls?.local[0] ?? "");

test.beforeAll(async () => {
  server = await preview({
    configFile: false,
    base: "/any/folder/",
    build: { outDir: join(top, "build/playground") },
    preview: { host: "127.0.0.1", port: 0 },
  });
});
test.afterAll(() => server.close());

test("it edits and commits with no server", async ({ page }) => {
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  await open(page);
  await row(page, "ferry").click();
  await enter(page, "Position", "x", "6");
  await button(page, "Commit").click();
  await page.keyboard.type("Drift\n");
  await expect(page.getByText("Committed.")).toBeVisible();
  await show(page, "History");
  await expect(page.getByRole("option").first()).toContainText("Drift");
  await expect(page.getByRole("row", { name: "Position.x" })).toHaveText("Position.x46");
  expect(asked.filter((url) => url.includes("/api/"))).toEqual([]);
});

const looks = [
  ["light", 1280],
  ["dark", 1280],
  ["light", 390],
  ["dark", 390],
] as const;

for (const [colorScheme, width] of looks) {
  test(`every view is accessible, ${colorScheme} and ${width} wide`, async ({ page, workshop }) => {
    async function check(name: string) {
      const folder = process.env.CAIRN_PICTURES;
      await page.mouse.move(0, 0);
      if (folder)
        await page.screenshot({ path: join(folder, `${name}-${colorScheme}-${width}.png`) });
      const { violations } = await new AxeBuilder({ page }).analyze();
      const faults = violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html }) => `${id}: ${html}`),
      );
      expect.soft(faults, name).toEqual([]);
      const overflowing = await page.evaluate(() =>
        [...document.querySelectorAll("html, .detail, .page, .bar")]
          .filter((element) => element.scrollWidth > element.clientWidth)
          .map((element) => element.className),
      );
      expect.soft(overflowing, name).toEqual([]);
    }
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 760 });
    await open(page);
    await expect(row(page, "ferry")).toBeVisible();
    await check("tree");
    await row(page, "ferry").click();
    await expect(field(page, "Helm", "speed")).toBeVisible();
    await check("entities");
    await button(page, "Add component").click();
    await expect(page.getByRole("option", { name: "Light" })).toBeVisible();
    await check("add");
    await page.keyboard.press("Escape");

    await show(page, "Script");
    await page.getByRole("textbox", { name: "Script" }).press("Control+End");
    await page.keyboard.insertText(
      "\nconst fast: 28\nharbour.ferry { Helm: {speed: $fast} }\ntug : Boat {}",
    );
    await expect(page.getByRole("table", { name: "Changes" })).toBeVisible();
    await check("script");

    await show(page, "History");
    await page.getByRole("option", { name: "Add a trawler" }).click();
    await expect(button(page, "harbour.trawler")).toBeVisible();
    await check("history");
    await show(page, "Storage");
    await expect(page.getByRole("heading", { name: "Tables" })).toBeVisible();
    await check("storage");
    await show(page, "References");
    await page.getByRole("option", { name: "print(q->x)" }).click();
    await expect(page.getByText("Freed block")).toBeVisible();
    await check("references");

    page.on("dialog", (leaving) => void leaving.accept());
    await workshop.inspect("--merge", ...writeForks(workshop), "-o", "harbour.json");
    await page.getByRole("button", { name: "Theirs" }).first().click();
    await expect(page.getByText("1 conflict to resolve")).toBeVisible();
    await expect(page.getByRole("row", { name: "Cargo.goods" })).toContainText("wool");
    await check("merge");
  });
}
