// The help that a student gets in the page: completion, the reference, messages and their fixes.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";

import { assign } from "./exercises.js";
import { boxOf, edit, press, says } from "./reader.js";
import { astarte, open, root } from "./support.js";

astarte("assign", path.join(root, "examples/river"), "--out", "river");

/** The river's handout, with the caret at the end of this code in the second task. */
async function river(t, code) {
  const page = await open(t, "river/river-handout.html", { offline: true });
  const editor = page.getByRole("textbox", { name: "Code: Task 2" });
  await editor.fill(code);
  return { page, editor, keyboard: page.keyboard };
}

test("a name is completed with Tab or a click, and Enter still ends the line", async (t) => {
  const { page, editor, keyboard } = await river(t, "Define f ?shore = ");
  const offered = async (word) => {
    await keyboard.type(word);
    await page.getByRole("option", { name: word.replace("_", "") }).first().waitFor();
    return page.locator("[role=option] b").allTextContents();
  };
  assert.deepEqual(await offered("sho"), ["shore", "shortest"]);
  await keyboard.press("ArrowDown");
  assert.match(await page.locator(".play-hints").textContent(), /shortest: \(`s, .*with the fewest moves.*collect\/explore/);
  await keyboard.press("Tab");
  await offered(" _upt");
  await page.getByRole("option").click();
  await offered(" cro");
  await keyboard.press("Enter");
  assert.equal(await editor.inputValue(), "Define f ?shore = shortest _upto_ cro\n");

  await keyboard.type("r");
  await keyboard.press("Control+Space");
  await page.getByRole("option", { name: "reachable" }).waitFor();
  await keyboard.press("Escape");
  assert.equal(await page.locator(".play-hints").count(), 0);
});

test("a name that is pointed at shows its type and description, as text", async (t) => {
  const { page } = await river(t, 'Expect mine: Integer "<b>bold</b>".\nLet mine = 1.\nLet other = mine.');
  const { x, y, width, height } = await boxOf(page.locator(".play-editor .line", { hasText: "other" }).locator("span").last());
  await page.mouse.move(x + width - 15, y + height / 2);
  assert.equal(await page.getByRole("tooltip").textContent(), "mine: Integer<b>bold</b>");
});

test("the reference has the syntax on one screen, and finds a name by what it does", async (t) => {
  const { page, keyboard } = await river(t, "");
  await press(page, "Reference");
  const panel = page.getByRole("complementary", { name: "Reference" });
  await panel.locator("summary").first().getByText("collect/explore").waitFor();
  const { y, height } = await panel.locator("table").boundingBox();
  assert(y + height <= page.viewportSize().height);
  for (const [words, found] of [
    ["fewest moves", /^shortest: .*Example shortest\(1,/],
    ["_zip_", /^zip: .*It needs Import "collect\/listfun"/],
    ["!=", /n =\/= 2/],
    ["lambda", /\?x => x/],
  ]) {
    await panel.getByRole("searchbox").fill(words);
    assert.match(await panel.locator(".entry").first().textContent(), found);
  }
  await keyboard.press("Escape");
  assert.equal(await page.locator(":focus").textContent(), "Reference");
});

test("a name that the exercise forbids is marked in the reference", async (t) => {
  const page = await open(t, assign("sums"));
  await press(page, "Reference");
  await page.getByRole("searchbox").fill("length");
  assert.match(await page.locator(".entry", { hasText: /^length:/ }).textContent(), /does not allow/);
});

test("a message is whole while typing, and its fix is one click and one Undo", async (t) => {
  const code = 'Let a = "😀" ++ $(len([1])). Expect plan: (Integer, Integer) -> [State].';
  const { page, editor, keyboard } = await river(t, code);
  assert.match(await page.locator(".play-error .message").textContent(), /Task 2, line 12: [^]*help: Write/);
  await page.getByRole("button", { name: "Fix: " }).click();
  assert.equal(await editor.inputValue(), code.replace("len", "length"));
  await page.locator(".play-error .message").waitFor({ state: "detached" });
  await keyboard.press("Control+z");
  assert.equal(await editor.inputValue(), code);
});

test("a fix may go in another listing, and none is offered for code that has changed", async (t) => {
  const { page, editor } = await river(t, "Let a = sort [2, 1].");
  await press(page, "Run");
  const fix = page.locator(".play-console").getByRole("button", { name: "Fix: " });
  await fix.waitFor();
  await editor.press("Enter");
  assert.equal(await fix.count(), 0);
  await editor.press("Backspace");
  await fix.click();
  assert.match(await page.locator("textarea:focus").inputValue(), /^Import "collect\/sort"\.\nImport "collect\/explore"/);
});

test("Run says which examples held, before it asks for input", async (t) => {
  const page = await open(t, "river/river-handout.html");
  await press(await edit(page, "%% YOUR CODE HERE: Task 1. Define cross.", "Define cross ? ? = (3, 3, true)."), "Run");
  await says(page, "Waiting for input");
  const rows = await page.locator(".example.passed, .example > summary").allTextContents();
  assert.deepEqual(
    rows.map((row) => row.match(/.*(Held|hold)/)[0]),
    ["Task 1, line 9 Did not hold", "Task 1, line 10 Held", "Task 2, line 16 Did not hold", "Task 2, line 17 Did not hold"],
  );
  await press(page, "End input");
  await says(page, "It stopped with an error, and 3 of 4 examples did not hold.");
  assert.match(await page.locator(".results").textContent(), /The main program, line 20/);
  assert.doesNotMatch(await page.locator(".play-console").textContent(), /program\.ast|`astarte/);
});
