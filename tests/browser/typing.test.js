// The editor's keys: Undo, Tab and Enter, also with an input method and on a phone.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assign } from "./exercises.js";
import { boxOf, editorOf, press } from "./reader.js";
import { open } from "./support.js";

const HANDOUT = assign("sums");

/** The handout, with its two editors emptied and their histories too. */
async function blank(t, options) {
  const page = await open(t, HANDOUT, options);
  const editors = await page.getByRole("textbox", { name: "Code" }).all();
  for (const editor of editors) {
    await editor.fill("");
  }
  await page.reload();
  await editors[0].focus();
  return { page, keyboard: page.keyboard, first: editors[0], second: editors[1] };
}

/** What the editor holds after each of several presses of a key. */
async function afterEach(editor, key, times) {
  const texts = [];
  while (texts.length < times) {
    await editor.press(key);
    texts.push(await editor.inputValue());
  }
  return texts;
}

test("Undo goes by words, and keeps to its own editor or answer", async (t) => {
  const { page, first, second } = await blank(t);
  const answer = page.getByLabel("Your answer: Cost");
  await first.pressSequentially("one two");
  await second.pressSequentially("three four");
  await answer.pressSequentially("five six");
  assert.deepEqual(await afterEach(answer, "Control+z", 4), ["five ", "", "", ""]);
  assert.deepEqual(await afterEach(second, "Control+z", 4), ["three ", "", "", ""]);
  assert.deepEqual(await afterEach(second, "Control+Shift+z", 3), ["three ", "three four", "three four"]);

  // Nor does the browser's own Undo reach an editor from elsewhere.
  await page.locator("h1").click();
  for (let presses = 0; presses < 20; presses++) {
    await page.keyboard.press("Control+z");
  }
  await page.reload();
  assert.deepEqual([await first.inputValue(), await second.inputValue()], ["one two", "three four"]);
});

test("deleting, and typing in another place, are steps of their own", async (t) => {
  const { keyboard, first } = await blank(t);
  await keyboard.type("abc");
  await keyboard.press("Home");
  await keyboard.type("x");
  await afterEach(first, "Delete", 2);
  assert.deepEqual(await afterEach(first, "Control+z", 2), ["xabc", "abc"]);
  await keyboard.type("y");
  assert.deepEqual(await afterEach(first, "Control+y", 1), ["yabc"]);
});

test("Undo takes back Reset, even one that closes the editor", async (t) => {
  const page = await open(t, HANDOUT);
  for (const controls of await page.locator(".play-controls").all()) {
    const editor = await editorOf(controls);
    await editor.fill("%% mine");
    await press(controls, "Reset");
    await page.keyboard.press("Control+z");
    assert.equal(await editor.inputValue(), "%% mine");
    assert.equal(await controls.getByRole("button", { name: "Earlier edit" }).count(), 0);
  }
});

test("Tab and Shift+Tab indent, and after Escape they leave", async (t) => {
  const { page, keyboard, first } = await blank(t);
  for (const key of ["a", "Enter", "Tab", "b", "Enter", "c"]) {
    await keyboard.press(key);
  }
  assert.equal(await first.inputValue(), "a\n  b\n  c");
  await keyboard.press("Control+a");
  assert.deepEqual(await afterEach(first, "Tab", 1), ["  a\n    b\n    c"]);
  assert.deepEqual(await afterEach(first, "Shift+Tab", 3), ["a\n  b\n  c", "a\nb\nc", "a\nb\nc"]);
  for (const key of ["Tab", "Shift+Tab"]) {
    await first.press("Escape");
    await keyboard.press(key);
    assert.equal(await page.locator("textarea:focus").count(), 0);
  }
});

test("an input method's word is one step, and its keys are its own", async (t) => {
  const { page, keyboard, first } = await blank(t);
  const browser = await page.context().newCDPSession(page);
  await keyboard.type("%% ");
  for (const [stages, word] of [[["n", "に", "にほ", "にほん"], "日本"], [["g", "ご"], "語"]]) {
    for (const text of stages) {
      await browser.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
      await page.locator(".play-editor .line", { hasText: text }).waitFor();
    }
    const isLeftAlone = (area) => area.dispatchEvent(new KeyboardEvent("keydown", { key: "Tab", isComposing: true, cancelable: true }));
    assert(await first.evaluate(isLeftAlone));
    await browser.send("Input.insertText", { text: word });
  }
  assert.equal(await first.inputValue(), "%% 日本語");
  assert.deepEqual(await afterEach(first, "Control+z", 2), ["%% 日本", "%% "]);
});

test("on a phone the caret stays in sight, and so does the error", async (t) => {
  const viewport = { width: 360, height: 500 };
  const { page, keyboard, first } = await blank(t, { viewport, hasTouch: true, isMobile: true });
  const assertInSight = async (locator) => {
    const { x, y, height } = await boxOf(locator);
    assert(x >= 0 && x < viewport.width && y >= 0 && y + height <= viewport.height + 1, `at ${x}, ${y}`);
  };
  await keyboard.type("%% a comment that goes on far past the right edge of the screen\n");
  await assertInSight(page.locator(".play-editor .line").nth(1));
  await afterEach(first, "Enter", 60);
  await assertInSight(page.locator(".play-editor .line").nth(61));

  await keyboard.press("Control+Home");
  await keyboard.type("<<definitions>>=\nLet a = revers []. ");
  await page.getByRole("button", { name: "Fix: " }).waitFor();
  await assertInSight(page.locator(".play-error .message"));
  await assertInSight(page.locator(".play-editor mark"));
  await page.getByRole("button", { name: "Fix: " }).tap();
  assert.match(await first.inputValue(), /^Let a = reverse /m);
});
