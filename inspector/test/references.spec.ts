import { button, card, expect, show, test } from "./harness";

test("the lesson's pins turn red beside a ref and a Sparse value", async ({ page, workshop }) => {
  await workshop.inspect(workshop.write("a.flecs", "a {}"));
  await show(page, "References");
  const holder = (world: string, name: string) =>
    card(page, world).getByRole("listitem", { name, exact: true });
  const plain = (name: string) => holder("Position in the tables", name);
  const sparse = (name: string) => holder("Position is Sparse", name);
  const step = async (count: number) => {
    for (let done = 0; done < count; done++) await button(page, "Step").press("Enter");
  };

  await step(4);
  await expect(plain("p")).toContainText("Valid: the Position of Ship, x = 2");
  await step(1);
  await expect(plain("p")).toContainText("since line 6: Ship moved to another table");
  await expect(plain("p")).toContainText("now: the Position of Tree, x = 10");
  await expect(page.locator(".table li", { has: page.locator(".pin.bad") })).toContainText("Tree");
  await step(2);
  await expect(plain("p")).toContainText("Tree, x = 50");
  await expect(sparse("p")).toContainText("Valid: the Position of Ship, x = 50");

  await step(3);
  await expect(plain("q")).toContainText("the table grew into a new block");
  await expect(page.locator(".freed .pin.bad")).toContainText("q");
  await expect(plain("r")).toContainText("Valid: the Position of Ship, x = 2");
  await expect(sparse("q")).toContainText("Valid");

  await page.getByRole("listbox", { name: "Lines" }).press("End");
  await expect(plain("r")).toContainText("Gives NULL");
  await expect(sparse("q")).toContainText("Ship was deleted");

  await page.getByLabel("Entity").selectOption("Tree");
  await button(page, "Point at it").click();
  await expect(plain("p15")).toContainText("Valid");
  await button(page, "Add Velocity").click();
  await expect(plain("p15")).toContainText("Tree moved to another table");
});
