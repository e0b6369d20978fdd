// No edit is lost, and the page says only what is true of the code as it stands.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { edit, editorOf, press, says } from "./reader.js";
import { astarte, open, scratch, write } from "./support.js";

const GIVEN = 'Execute Writeln["given"]. %Execute';
const MASTER = "Expect a: Integer.\n%% BEGIN SOLUTION\nLet a = 1.\n%% END SOLUTION";
const marked = (code) => `\`\`\`\n${code.replace(/^/gm, "%+ ")}\n\`\`\`\n`;

write("course/a.md", `# A\n\n${marked(GIVEN)}\n\`\`\`output\ngiven\n\`\`\`\n`);
write("course/task/task.md", `# Task\n\n${marked(MASTER)}`);
write(
  "course/task/exercise.toml",
  'format = 2\ntitle = "T"\ndocument = "task.md"\nshow_solution = true\n[[test]]\nname = "a"\npoints = 1\nexpression = "a == 1"\n',
);
write("course/drawn.md", `# Drawn\n\n${marked(GIVEN)}\n\`\`\`output,html\n\`\`\`\n`);
astarte("book", "build", "course", "--out", "book");

const code = (page) => page.getByRole("textbox", { name: "Code" });

async function editing(t, text) {
  const page = await open(t, "book/a.html");
  await (await editorOf(page.locator(".play-controls"))).fill(text);
  return page;
}

async function running(t, text) {
  const page = await editing(t, text);
  await press(page, "Run");
  return page;
}

test("a late click on Stop meets no other button", async (t) => {
  const page = await running(t, "Execute Ignore readLine bxStdin. %Execute");
  await says(page, "Waiting for input");
  const { x, y } = await page.getByRole("button", { name: "Stop" }).boundingBox();
  await press(page, "Send");
  await says(page, "Finished");
  await page.mouse.click(x + 5, y + 5);
  assert.equal(await page.evaluate(([x, y]) => document.elementFromPoint(x + 5, y + 5).textContent, [x, y]), "Stop");
  assert.match(await code(page).inputValue(), /readLine/);
});

test("what Reset takes away outlives Edit, more typing, and a reload", async (t) => {
  const page = await editing(t, "first");
  await press(page, "Reset");
  await press(page, "Edit");
  await code(page).fill("second");
  await press(page, "Reset");
  await page.reload();
  await press(page, "Undo reset");
  for (const text of ["second", "first", "second"]) {
    assert.equal(await code(page).inputValue(), text);
    await press(page, "Earlier edit");
  }
});

test("a second tab follows the first, and one that missed a change sets it aside", async (t) => {
  const first = await editing(t, "one");
  const second = await first.context().newPage();
  await second.goto(first.url());
  await code(second).fill("one two");
  await first.locator(".play-editor", { hasText: "one two" }).waitFor();

  // A tab gets no event for what it stores itself.
  await first.evaluate(() => localStorage.setItem(Object.keys(localStorage).find((key) => key.startsWith("astarte ")), "missed"));
  await code(first).fill("three");
  await press(first, "Earlier edit");
  assert.equal(await code(first).inputValue(), "missed");
});

test("edits that the first release stored are opened, or shown if their listing has gone", async (t) => {
  const page = await open(t, "book/a.html");
  const folder = new URL(".", page.url()).pathname;
  const stored = {
    [`astarte ${folder}a.html 1\n${GIVEN}`]: "kept",
    [`astarte ${folder}a.html 1\nAn older listing.`]: "orphaned",
    [`astarte ${folder}task/task.html 1\n${MASTER}`]: "my own a",
  };
  await page.evaluate((items) => Object.assign(localStorage, items), stored);
  await page.reload();
  assert.equal(await code(page).inputValue(), "kept");
  assert.equal(await page.locator("details.play-box pre").textContent(), "orphaned");
  for (let visit = 0; visit < 2; visit++) {
    await page.goto(new URL("task/task.html", page.url().replace("task/", "")).href);
    assert.equal(await code(page).inputValue(), "my own a");
  }
  await press(page, "Reset");
  assert.equal(await code(page).inputValue(), "Expect a: Integer.\n%% YOUR CODE HERE");
});

test("the page says when storage is full, and Reset then loses nothing", async (t) => {
  const page = await editing(t, "kept");
  await page.evaluate(() => {
    for (let size = 1 << 23; size >= 1; size >>= 1) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {
        // A smaller one may fit.
      }
    }
  });
  await code(page).fill("too long to be kept ".repeat(9));
  await page.getByRole("alert").getByText("its storage is full").waitFor();
  await press(page, "Reset");
  await page.reload();
  assert.equal(await code(page).inputValue(), "kept");
});

test("the page says when storage is forbidden, and still saves", async (t) => {
  const page = await open(t, "book/a.html");
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("Access is denied", "SecurityError");
    };
    Object.defineProperty(window, "localStorage", { get });
  });
  await page.reload();
  await edit(page, "given", "mine");
  await page.getByRole("alert").getByText("storage is forbidden").waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), page.locator(".downloads a").click()]);
  const source = fs.readFileSync(path.join(scratch, "course/a.md"), "utf8");
  assert.equal(fs.readFileSync(await download.path(), "utf8"), source.replace("given", "mine"));
});

test("an error is underlined as one types, until it is mended", async (t) => {
  const page = await editing(t, "Execute Writln. %Execute");
  assert.equal(await page.locator(".play-editor mark").textContent(), "Writln");
  assert.match(await page.locator(".play-error").textContent(), /^error: .*`Writln`/);
  await code(page).fill("Execute Writeln. %Execute");
  await page.locator(".play-error").waitFor({ state: "hidden" });
  assert.equal(await page.locator(".play-editor mark").count(), 0);
});

test("output and marks are out of date while the code differs", async (t) => {
  const page = await open(t, "book/task/task.html");
  await edit(page, "%% YOUR CODE HERE", "Let a = 1.");
  await press(page, "Check");
  await says(page, /^1 of 1/);
  await edit(page, "a = 1", "a = 2");
  await says(page, "Before your last edit: 1 of 1");
  assert.equal(await page.locator(".play-console.play-stale").count(), 1);
  await edit(page, "a = 2", "a = 1");
  await says(page, /^1 of 1/);

  const recorded = await editing(t, "Let b = 2.");
  assert.match(await recorded.locator(".output").evaluate((it) => getComputedStyle(it, "::before").content), /before your edits/);
});

test("a failed search is explained", async (t) => {
  const page = await running(t, "Execute Let k = each [1, 2]. {k > 2} %Execute");
  assert.match(await page.locator(".message").textContent(), /The first to get furthest made 1 choice/);
});

test("a program that reads to the end of its input says what it waits for", async (t) => {
  const page = await running(t, "Execute While not atEnd? bxStdin do Ignore readLine bxStdin. Write[\"+\"]. %While %Execute");
  const input = page.getByRole("textbox", { name: "Input" });
  await input.fill("one");
  await press(page, "Send");
  await page.getByText("If there is no more, press End input").waitFor();
  await input.fill("two");
  await press(page, "End input");
  await says(page, "Finished");
  assert.equal(await page.locator(".transcript").textContent(), "one\n+two\n+");
});

test("of a flood the start and the end are shown, and all can be downloaded", async (t) => {
  const page = await running(t, "Execute For ?n from 1 _upto_ 100000 do Writeln[$n]. %For %Execute");
  await says(page, "Finished");
  const shown = await page.locator(".transcript").textContent();
  assert(shown.length < 30_000 && shown.startsWith("1\n2\n") && shown.endsWith("\n100000\n"));
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download all the output")]);
  assert.equal(fs.readFileSync(await download.path(), "utf8"), Array.from({ length: 100_000 }, (_, n) => `${n + 1}\n`).join(""));
});

test("a flood of markup is drawn only on request", async (t) => {
  const page = await open(t, "book/drawn.html");
  await press(await edit(page, 'Writeln["given"].', 'For ? from 0 _upto_ 10000 do Write["<br>"]. %For'), "Run");
  await says(page, "Finished");
  assert.equal(await page.locator(".play-console iframe").count(), 0);
  await press(page, "Draw it anyway");
  await page.frameLocator(".play-console iframe").locator("br").nth(10_000).waitFor({ state: "attached" });
});
