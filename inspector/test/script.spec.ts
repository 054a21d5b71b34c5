import type { Page } from "@playwright/test";

import { button, expect, field, harbour, row, show, test } from "./harness";

async function typeAtEnd(page: Page, text: string) {
  await page.getByRole("textbox", { name: "Script" }).press("Control+End");
  await page.keyboard.insertText(text);
}

test("an error shows in place, and then the root and the diff follow", async ({
  page,
  workshop,
}) => {
  await workshop.inspect(workshop.write("harbour.flecs", harbour));
  await show(page, "Script");
  await expect(page.getByText("The script gives the world as it is")).toBeVisible();
  await expect(page.locator(".syntax-keyword", { hasText: "struct" }).first()).toBeVisible();
  const root = page.getByLabel("Root of the script");
  const before = await root.innerText();

  await typeAtEnd(page, '"🛟 buoy" { Postion: {1, 2} }');
  await expect(page.getByRole("list", { name: "Problems" })).toContainText(
    "did you mean 'Position'",
  );
  await expect(page.locator(".cm-lintRange-error")).toHaveText("Postion");
  await page.getByRole("button", { name: /did you mean/ }).click();
  for (let step = 0; step < 3; step++) await page.keyboard.press("ArrowRight");
  await page.keyboard.type("i");
  await expect(page.getByRole("table", { name: "Changes" })).toContainText("added🛟 buoy");
  await expect(root).not.toHaveText(before);
  await expect(page.locator(".cm-lintRange")).toHaveCount(0);

  await typeAtEnd(page, "\nfor i in 0..2 {}");
  await expect(page.locator(".cm-lintRange-warning")).toHaveText("for");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByText("The script gives the world as it is")).toBeVisible();
  await button(page, "Save").click();
  await expect(page.getByText("Saved.")).toBeVisible();
  expect(workshop.read("harbour.flecs")).toBe(
    `${harbour}"🛟 buoy" { Position: {1, 2} }\nfor i in 0..2 {}`,
  );
  await show(page, "Entities");
  await row(page, "🛟 buoy").click();
  await expect(field(page, "Position", "y")).toHaveValue("2");
});

test("a save keeps the file's comments, mark and line endings", async ({ page, workshop }) => {
  const types = workshop.write("types.flecs", "struct Spot(x: f32)\n");
  await workshop.inspect(workshop.write("a.flecs", "\uFEFF// Mine.\r\na {}\r\n"), "--with", types);
  await show(page, "Script");
  await typeAtEnd(page, "b { Spot: {1} }\n");
  await page.keyboard.press("Control+S");
  await expect(page.getByText("Saved.")).toBeVisible();
  expect(workshop.read("a.flecs")).toBe("\uFEFF// Mine.\r\na {}\r\nb { Spot: {1} }\r\n");
  await button(page, "types.flecs").click();
  await expect(page.getByRole("textbox", { name: "Script" })).toContainText("struct Spot");
});

test("a file that fails to load shows why, and is mended", async ({ page, workshop }) => {
  await workshop.inspect(workshop.write("bad.flecs", "a { Missing }\n"));
  await expect(page.getByRole("alert")).toContainText("bad.flecs:1:5: unresolved identifier");
  await button(page, "Open the script").click();
  await expect(page.locator(".cm-lintRange-error")).toHaveText("Missing");
  await page.getByRole("textbox", { name: "Script" }).press("Control+Home");
  await page.keyboard.insertText("Missing {}\n");
  await button(page, "Save").click();
  await expect(page.getByText("Saved.")).toBeVisible();
  await expect(page.getByText("could not be loaded")).toBeHidden();
  expect(workshop.read("bad.flecs")).toBe("Missing {}\na { Missing }\n");
});
