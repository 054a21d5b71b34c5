import { join } from "node:path";

import { build, button, enter, expect, field, row, show, test } from "./harness";

test("a running game is watched, paused and edited", async ({ page, workshop }) => {
  const game = await workshop.serve(join(build, "examples/live_game"));
  await row(page, "sloop").click();
  const x = async () => Number(await field(page, "Position", "x").inputValue());
  const start = await x();
  await expect.poll(x).toBeGreaterThan(start);

  await enter(page, "Velocity", "x", "-600");
  await expect.poll(x).toBeLessThan(0);
  await show(page, "Diff");
  await expect(page.getByRole("row", { name: "Position.x" })).toHaveCount(2);

  await show(page, "Entities");
  await button(page, "Edit").click();
  await expect(field(page, "Position", "x")).toHaveValue("0");
  await button(page, "Boat").click();
  await expect(page.getByLabel("Name", { exact: true })).toHaveValue("");
  await expect(field(page, "Velocity", "x")).toHaveValue("1");

  game.stop();
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
});
