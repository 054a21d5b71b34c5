import type { Page } from "@playwright/test";

import {
  button,
  cairn,
  enter,
  expect,
  field,
  harbour,
  row,
  show,
  test,
  writeForks,
} from "./harness";

const conflict = (page: Page, member: string) =>
  page.getByRole("listitem").filter({ hasText: member });

async function resolveBoth(page: Page) {
  await expect(conflict(page, "Helm.speed")).toContainText("Base12.5Ours9Theirs21");
  await conflict(page, "Helm.speed").getByRole("button", { name: "Theirs" }).click();
  await expect(page.getByText("1 conflict to resolve")).toBeVisible();
  await conflict(page, "Cargo.goods").getByRole("button", { name: "Ours" }).press("Enter");
  await button(page, "Save and finish").click();
}

const merged = harbour
  .replace("Helm: {12.5", "Helm: {21")
  .replace('"timber"', '"salt"')
  .replace("{80, -25.5}", "{70, -25.5}")
  .replace("{White, 0.9}", "{Red, 1}");

test("two versions are side by side, down to the member", async ({ page, workshop }) => {
  const [base = "", ours = ""] = writeForks(workshop);
  await workshop.inspect(ours, "--against", base);
  await show(page, "Diff");
  await expect(page.getByRole("row", { name: "Helm.speed" })).toHaveText("Helm.speed12.59");
  await button(page, "Swap sides").click();
  await expect(page.getByRole("row", { name: "Helm.speed" })).toHaveText("Helm.speed912.5");
  await button(page, "harbour.trawler").click();
  await expect(field(page, "Position", "x")).toHaveValue("80");
});

test("conflicts are resolved by a click, and the result is saved", async ({ page, workshop }) => {
  const { exited } = await workshop.inspect("--merge", ...writeForks(workshop), "-o", "out.json");
  await conflict(page, "Helm.speed").getByRole("button", { name: "Ours" }).click();
  await button(page, "Undo: Resolve a conflict").click();
  await expect(page.getByText("2 conflicts to resolve")).toBeVisible();
  await resolveBoth(page);
  await expect(page.getByText("The merge is saved")).toBeVisible();
  expect(await exited).toBe(0);
  workshop.run(cairn, "diff", workshop.write("wanted.flecs", merged), "out.json");
});

test("git mergetool opens the merge", async ({ page, workshop }) => {
  const git = (...words: string[]) =>
    workshop.run("git", "-c", "user.name=a", "-c", "user.email=a@b", ...words);
  const commit = (source = "") => {
    workshop.run(cairn, "snapshot", source, "-o", "world.json");
    git("add", "world.json");
    git("commit", "-m", source);
  };
  const [base, ours, theirs] = writeForks(workshop);
  git("init", "-b", "main");
  workshop.run(cairn, "git", "setup");
  commit(base);
  git("switch", "-c", "other");
  commit(theirs);
  git("switch", "main");
  commit(ours);
  expect(() => git("merge", "other")).toThrow();

  const { exited } = await workshop.serve("git", "mergetool");
  await resolveBoth(page);
  expect(await exited).toBe(0);
  expect(git("status", "--short", "world.json")).toBe("M  world.json\n");
  workshop.run(cairn, "diff", workshop.write("wanted.flecs", merged), "world.json");
});

test("history opens an old version, blames a member and takes a commit", async ({
  page,
  workshop,
}) => {
  const [base = "", ours = ""] = writeForks(workshop);
  const lamp = workshop.write("lamp.flecs", harbour.replace("{White, 0.9}", "{Red, 1}"));
  workshop.run(cairn, "init", "world.repo");
  const first = workshop.run(cairn, "commit", "world.repo", base, "-m", "Start").trim();
  workshop.run(cairn, "commit", "world.repo", ours, "-m", "Slow down");
  await workshop.inspect("world.repo");
  await show(page, "History");
  const changes = page.getByRole("listbox", { name: "Changes" }).getByRole("option");
  await expect(changes).toHaveText([/Slow down/, /Start/]);
  workshop.run(cairn, "commit", "world.repo", lamp, "-m", "Red lamp", "--base", first);
  await expect(changes).toHaveText([/Red lamp.*head/, /Slow down.*head/, /Start/]);
  await expect(page.getByRole("row", { name: "Light.colour" })).toContainText('"White""Red"');

  await page.getByRole("listbox").press("End");
  await button(page, "See the world then").click();
  await row(page, "ferry").click();
  await expect(field(page, "Helm", "speed")).toHaveValue("12.5");
  await expect(field(page, "Helm", "speed")).not.toBeEditable();
  await button(page, "Back to now").click();
  await expect(field(page, "Helm", "speed")).toHaveValue("9");

  await enter(page, "Helm", "speed", "3");
  await button(page, "Commit").click();
  await page.keyboard.type("Crawl\n");
  await expect(page.getByText("Committed.")).toBeVisible();
  await button(page, "Blame speed").click();
  await expect(changes).toHaveText([/Crawl/, /Slow down/, /Start/]);
  await expect(page.getByRole("listbox")).toBeFocused();
  await button(page, "Show every change").press("Enter");
  await expect(changes).toHaveCount(4);
  await expect(page.getByRole("listbox")).toBeFocused();
  expect(workshop.run(cairn, "log", "world.repo")).toContain("Crawl");
});
