import { button, cairn, card, enter, expect, field, harbour, kinds, row, test } from "./harness";

test.describe("in the harbour", () => {
  test.beforeEach(async ({ workshop, page }) => {
    await workshop.inspect(workshop.write("harbour.flecs", harbour));
    await row(page, "ferry").click();
  });

  test("an edit is undone and redone, and the root follows", async ({ page }) => {
    const root = page.getByRole("button", { name: /^root bafy/ });
    const before = await root.innerText();
    await enter(page, "Position", "x", "42.5");
    await expect(root).not.toHaveText(before, { useInnerText: true });
    await button(page, "Undo: Set Position").click();
    await expect(field(page, "Position", "x")).toHaveValue("4");
    await expect(root).toHaveText(before, { useInnerText: true });
    await page.keyboard.press("Control+Shift+Z");
    await expect(field(page, "Position", "x")).toHaveValue("42.5");
  });

  test("a drag is one step, and Escape takes it back", async ({ page }) => {
    const x = field(page, "Position", "x");
    async function drag(distance: number) {
      await x.hover({ position: { x: 20, y: 10 } });
      const box = await x.boundingBox();
      await page.mouse.down();
      await page.mouse.move((box?.x ?? 0) + 20 + distance, box?.y ?? 0, { steps: 8 });
    }
    await drag(100);
    await page.mouse.up();
    await expect(x).toHaveValue("9");
    await drag(40);
    await expect(x).toHaveValue("11");
    await page.keyboard.press("Escape");
    await page.mouse.up();
    await expect(x).toHaveValue("9");
    await button(page, "Undo: Set Position").click();
    await expect(x).toHaveValue("4");
    await expect(button(page, "Undo")).toBeDisabled();
  });

  test("units, ranges and inherited values are marked", async ({ page }) => {
    await expect(card(page, "Helm")).toContainText("0 to 30kn");
    await enter(page, "Helm", "speed", "31");
    await expect(card(page, "Helm").getByRole("alert")).toContainText("speed");
    await expect(field(page, "Helm", "speed")).toHaveValue("12.5");

    await expect(card(page, "Hull")).toContainText("inherited from Boat");
    await field(page, "Hull", "ice_class").click();
    await expect(card(page, "Hull")).toContainText("overrides Boat");
    await button(page, "Set goods as in Boat").click();
    await expect(field(page, "Cargo", "goods")).toHaveValue("ballast");
  });

  test("a row is dragged to a new parent, and to the top", async ({ page }) => {
    await row(page, "trawler").dragTo(row(page, "pier"));
    await expect(row(page, "trawler")).toHaveAttribute("aria-level", "3");
    await expect(page.getByLabel("Parent", { exact: true })).toHaveValue("harbour.pier");
    await row(page, "trawler").dragTo(page.getByText(/^\d+ rows$/));
    await expect(row(page, "trawler")).toHaveAttribute("aria-level", "1");
  });

  test("Play is put back, unless it is kept", async ({ page }) => {
    await button(page, "Play").click();
    await enter(page, "Position", "x", "7");
    await button(page, "Edit").click();
    await expect(field(page, "Position", "x")).toHaveValue("4");
    await button(page, "Play").click();
    await enter(page, "Position", "x", "8");
    await button(page, "Stop and keep changes").click();
    await expect(button(page, "Undo: Play")).toBeEnabled();
    await expect(field(page, "Position", "x")).toHaveValue("8");
  });

  test("a script is not overwritten unasked", async ({ page, workshop }) => {
    await field(page, "Position", "x").fill("5");
    await page.keyboard.press("Control+S");
    await expect(page.getByRole("dialog")).toContainText("comments");
    await button(page, "Save under this name").click();
    await expect(page.getByText("Saved as harbour-edited.flecs.")).toBeVisible();
    expect(workshop.read("harbour.flecs")).toBe(harbour);
    const edited = workshop.write("wanted.flecs", harbour.replace("{4, 10}", "{5, 10}"));
    workshop.run(cairn, "diff", edited, "harbour-edited.flecs");
  });

  test("the keyboard alone makes, names, fills, moves and deletes", async ({ page }) => {
    const { keyboard } = page;
    const name = page.getByLabel("Name", { exact: true });
    await keyboard.press("/");
    await keyboard.type("lightho");
    await expect(page.getByText("1 match")).toBeVisible();
    await keyboard.press("ArrowDown");
    await expect(page.getByRole("tree")).toBeFocused();
    await keyboard.press("ArrowDown");
    await expect(name).toHaveValue("lighthouse");
    await keyboard.press("n");
    await expect(name).toHaveValue("");
    await expect(name).toBeFocused();
    await keyboard.type("foghorn\n");
    await expect(row(page, "foghorn")).toHaveAttribute("aria-level", "3");

    const add = button(page, "Add component");
    while (!(await add.evaluate((element) => element === document.activeElement))) {
      await keyboard.press("Tab");
    }
    await keyboard.press("Enter");
    await expect(page.getByRole("option", { name: /^Light/ })).toBeVisible();
    await keyboard.type("ligh\n");
    await expect(field(page, "Light", "colour")).toHaveValue("White");
    await expect(add).toBeFocused();
    await keyboard.press("Shift+Tab");
    await keyboard.press("ArrowUp");
    await expect(field(page, "Light", "brightness")).toHaveValue("0.01");

    await keyboard.press("Escape");
    await expect(page.getByRole("tree")).toBeFocused();
    await keyboard.press("m");
    await expect(page.getByLabel("Parent", { exact: true })).toBeFocused();
    await keyboard.type("harbour\n");
    await expect(row(page, "foghorn")).toHaveAttribute("aria-level", "2");
    await keyboard.press("Escape");
    await expect(page.getByRole("tree")).toBeFocused();
    await keyboard.press("Delete");
    await expect(row(page, "foghorn")).toBeHidden();
    await keyboard.press("Control+Z");
    await expect(row(page, "foghorn")).toBeVisible();
    await keyboard.press("5");
    await expect(page.getByRole("heading", { name: "Tables" })).toBeVisible();
    await keyboard.press("6");
    await expect(page.getByRole("listbox", { name: "Lines" })).toBeFocused();
    await keyboard.press("1");
    await expect(page.getByRole("tree")).toBeFocused();
  });
});

test("each kind has an editor whose value reaches the file", async ({ page, workshop }) => {
  await workshop.inspect(workshop.write("kinds.flecs", kinds), "-o", "out.car");
  await row(page, "tug").click();
  await enter(page, "Log", "note", "ahoy");
  await field(page, "Log", "berth").selectOption("North");
  await field(page, "Log", "Lamp").click();
  await enter(page, "Log", "at.y", "-0.25");
  await button(page, "Remove crew[0]").click();
  await expect(field(page, "Log", "crew[0]")).toHaveValue("Bo");
  await button(page, "Add to fares").click();
  await expect(field(page, "Log", "fares[1].key")).toHaveValue("1");
  await enter(page, "Log", "fares[0].value", "7");
  await enter(page, "Log", "tonnes", "18446744073709551614");
  await enter(page, "Log", "follows", "harbour.barge");
  await enter(page, "Log", "seal", "0a 0b");
  await enter(page, "Paint", "shade[0]", "3");
  await field(page, "Extras", "spare is present").click();
  await field(page, "Extras", "cargo").selectOption("crates");
  await enter(page, "Extras", "cargo.crates", "4");
  await enter(page, "Extras", "memo", "[true]");
  await enter(page, "Extras", "part target", "harbour.barge");
  await button(page, "Save").click();
  await expect(page.getByText("Saved.")).toBeVisible();

  const edits = `harbour { tug {
    Paint: {[3, 255, 255], true}
    Log: {"ahoy", North, Horn | Lamp | Flag, {1, -0.25}, ["Bo"], [0: 7, 1: 2.5],
      18446744073709551614, -9007199254740993, barge, [10, 11]}
    Extras: {spare: [], cargo: {crates: 4}, memo: [true], part: [Moored, barge]}
  } }`;
  const wanted = kinds.replace(/Log: \{"sm[^]*?pier\]\}\n/, "") + edits;
  workshop.run(cairn, "diff", workshop.write("wanted.flecs", wanted), "out.car");
});

test("a blob takes a file, whose data is saved", async ({ page, workshop }) => {
  await workshop.inspect(workshop.write("kinds.flecs", kinds), "-o", "out.car");
  await row(page, "tug").click();
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Choose a file for chart").click();
  await (
    await chooser
  ).setFiles({ name: "a", mimeType: "text/plain", buffer: Buffer.from("Shoals") });
  await expect(button(page, "Clear chart")).toBeVisible();
  await button(page, "Save").click();
  await expect(page.getByText("Saved.")).toBeVisible();
  expect(workshop.read("out.car")).toContain("Shoals");
  workshop.run(cairn, "check", "out.car");
});

test("names and values are shown as text", async ({ page, workshop }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const script = `struct Note(text: string)\n"${markup}" { Note: {"<b>bold</b>"} }`;
  await workshop.inspect(workshop.write("<i>.flecs", script));
  await row(page, markup).click();
  await expect(field(page, "Note", "text")).toHaveValue("<b>bold</b>");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("<i>.flecs");
  await expect(page.locator("main :is(img, b, i)")).toHaveCount(0);
});

test("without the token the page only reads", async ({ page, workshop, context }) => {
  const { url } = await workshop.inspect(workshop.write("harbour.flecs", harbour));
  await expect(page).not.toHaveURL(/token/);
  await page.reload();
  await expect(button(page, "Save")).toBeVisible();

  const other = await context.newPage();
  await other.goto(new URL(url).origin);
  await row(other, "ferry").click();
  await expect(other.getByText("Read-only")).toBeVisible();
  await expect(field(other, "Position", "x")).not.toBeEditable();
});

test("a million entities are scrolled and searched", async ({ page, workshop }) => {
  const script = `struct Spot(x: i32)\nfor i in 0..1000000 { "rock_$i" { Spot: {$i} } }`;
  await workshop.inspect(workshop.write("million.flecs", script), "--read-only");
  const tree = page.getByRole("tree");
  await expect(page.getByText("1,000,001 rows")).toBeVisible();
  await tree.evaluate((element) => element.scrollTo(0, element.scrollHeight / 2));
  await expect(page.getByRole("treeitem").nth(10)).toHaveText(/^rock_5000\d\d/);
  expect(await page.getByRole("treeitem").count()).toBeLessThan(40);

  await tree.press("End");
  await expect(row(page, "rock_999999")).toBeInViewport({ ratio: 0.9 });
  await tree.press("ArrowUp");
  await expect(field(page, "Spot", "x")).toHaveValue("999998");

  await page.getByRole("searchbox").fill("_77777");
  await expect(page.getByText("11 matches")).toBeVisible();
  await row(page, "rock_777773").click();
  await expect(field(page, "Spot", "x")).toHaveValue("777773");
  await page.getByRole("searchbox").fill("");
  await expect(row(page, "rock_777774")).toBeInViewport();
  await expect(row(page, "rock_777784")).toBeInViewport();
});
