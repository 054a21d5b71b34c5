import { card, expect, show, test } from "./harness";

test("storage shows rows and shares, and leads to the entities", async ({ page, workshop }) => {
  const script = `struct Spot(x: i32)\nstruct Note(text: string)\nfor i in 0..5 { _ { Spot: {$i} } }
    book { Note: {"${"long ".repeat(200)}"} }`;
  await workshop.inspect(workshop.write("a.flecs", script));
  await show(page, "Storage");
  await expect(card(page, "Tables").getByRole("row", { name: "Spot" })).toContainText("5 / 8");
  await expect(card(page, "In a save").getByRole("row").nth(1)).toContainText("Note11.0 KiB");
  await card(page, "Tables").getByRole("button", { name: "Spot" }).click();
  await expect(page.getByText("5 matches")).toBeVisible();
});
