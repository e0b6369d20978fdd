// From the one-file handout to the marks, in Chromium.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { EXERCISES, assign, filled, score } from "./exercises.js";
import { edit, press, says } from "./reader.js";
import { astarte, open, scratch, write } from "./support.js";

const pages = Object.fromEntries(Object.keys(EXERCISES).map((name) => [name, assign(name)]));
const read = (name) => fs.readFileSync(path.join(scratch, name), "latin1");
const editors = (page) => page.getByRole("textbox", { name: "Code" });
const codeIn = (page) => editors(page).evaluateAll((areas) => areas.map((area) => area.value));

async function solve(page, name) {
  for (const [index, answer] of EXERCISES[name].holes.entries()) {
    const area = editors(page).nth(index);
    await area.fill(filled(await area.inputValue(), answer));
  }
}

/** Presses Save, and gives the file's path. */
async function save(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save")]);
  const file = path.join(path.basename(fs.mkdtempSync(path.join(scratch, "saved"))), download.suggestedFilename());
  await download.saveAs(path.join(scratch, file));
  return file;
}

/** Presses Open, and gives what the page says. */
async function load(page, file) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Open")]);
  await chooser.setFiles(path.join(scratch, file));
  return page.locator(".play-files [role=status]", { hasText: path.basename(file) }).first().textContent();
}

/** Presses Check, makes sure that the grader gives the saved file the same marks, and gives the page's words. */
async function checkAndGrade(page, name) {
  await press(page, "Check");
  await says(page, /^(?!Before).*Score/);
  const words = await page.locator(".play-controls [role=status]", { hasText: "Score" }).textContent();
  assert(words.endsWith(`Score: ${score(`${name}-release/handout`, await save(page))}.`), words);
  return words;
}

for (const [name, marks] of [["nqueens", "100 / 100"], ["sums", "6.3 / 8.3"], ["tags", "1 / 2"]]) {
  test(`${name} is solved, saved, graded, and opened on another machine`, async (t) => {
    assert(read(pages[name]).length < 2_500_000);
    const page = await open(t, pages[name], { offline: true });
    const handout = read(`${name}-release/handout/${EXERCISES[name].document}`);
    assert.match(await checkAndGrade(page, name), /^0 of/);
    assert.equal(read(await save(page)), handout);

    await solve(page, name);
    await checkAndGrade(page, name);
    const file = await save(page);
    assert.equal(path.basename(file), EXERCISES[name].document);
    assert.equal(score(name, file), marks);
    const prose = (text) => text.split(/(?<=\n)/).filter((line) => !line.includes("%+"));
    const signpost = new RegExp(`^.*go back to the page ${name}-handout.html, press Open.*(\\r?\\n){2}`, "m");
    assert.match(read(file), signpost);
    assert.deepEqual(prose(read(file).replace(signpost, "")), prose(handout));

    const elsewhere = await open(t, pages[name]);
    assert.equal(await load(elsewhere, file), `Opened ${path.basename(file)}.`);
    assert.deepEqual(await codeIn(elsewhere), await codeIn(page));
  });
}

test("the page holds no solution and no hidden test", async (t) => {
  for (const name of ["sums", "tags"]) {
    const page = await open(t, pages[name]);
    const described = await page.locator("[data-playground]").getAttribute("data-playground");
    const document = atob(JSON.parse(described).programs[0].source.file.bytes);
    assert.doesNotMatch(read(pages[name]).replace(/astarteModule = ".*/, "") + document, /zebra/);
  }
  assert.doesNotMatch(read(pages.nqueens), /Increment|whole algorithm|7 queens/);
});

test("Check gives the grader's marks past a mistake, for a forbidden name, and with a waiver", async (t) => {
  const page = await open(t, pages.sums);
  await solve(page, "sums");
  await edit(page, "summing(t - x, xs)", "suming(t - x, xs)");
  assert.equal(await checkAndGrade(page, "sums"), "It does not compile. 1 of 2 public tests passed. Score: 1.1 / 5.3.");
  await edit(page, "suming(t - x, xs)", "summing(t - x, xs)");
  await edit(page, "x + total xs", "x + length xs");
  assert.match(await checkAndGrade(page, "sums"), /^It does not compile. 0 of/);
  await edit(page, "x + length xs", "0");
  assert.equal(await checkAndGrade(page, "sums"), "1 of 2 public tests passed, and 1 waived. Score: 3.3 / 5.3.");
});

test("a question is answered where it is asked, and the instructor reads the answer", async (t) => {
  for (const [name, question] of [["sums", "Cost"], ["tags", "Other questions"]]) {
    const answer = "All 2^n <b>of them</b>.\n\n%+ This is prose.\n```";
    const page = await open(t, pages[name]);
    await page.getByLabel(`Your answer: ${question}`).fill(answer);
    await solve(page, name);
    await page.reload();
    await checkAndGrade(page, name);
    const file = await save(page);
    astarte("grade", name, file, "--out", `${name}-marks`);
    const [review] = fs.readdirSync(path.join(scratch, `${name}-marks/students`));
    assert.match(read(`${name}-marks/students/${review}`), /All 2\^n &lt;b&gt;of them/);
    assert.doesNotMatch(read(`${name}-marks/students/${review}`), /your saved work/);

    const elsewhere = await open(t, pages[name]);
    await load(elsewhere, file);
    assert.equal(await elsewhere.getByLabel(`Your answer: ${question}`).inputValue(), answer);
  }
  const page = await open(t, pages.sums);
  assert.match(await page.locator("p:has(+ .play-answer)").textContent(), /^Cost\./);
});

test("the handout runs, and shows its search", async (t) => {
  const page = await open(t, pages.nqueens, { offline: true });
  await solve(page, "nqueens");
  for (const name of ["Run", "See the search"]) {
    await press(page, name);
    await page.getByRole("textbox", { name: "Input" }).fill("4");
    await page.keyboard.press("Enter");
    await (name === "Run" ? says(page, "Finished") : page.frameLocator(".search-tree").getByText("60 choices,").waitFor());
  }
  await page.frameLocator(".search-tree").getByText("60 choices,").click();
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Control+s")]);
  assert.equal(download.suggestedFilename(), "nqueens.ast.html");
});

test("Open refuses a wrong file, and what a right one replaces can be had back", async (t) => {
  const page = await open(t, pages.sums);
  await solve(page, "sums");
  const solved = await codeIn(page);
  write("other.md", "# Other\n\n%+ Let a = 1.\n");
  write("scan.pdf", "%PDF-1.4");
  assert.match(await load(page, "other.md"), /^Cannot open other.md: it was not saved from sums.ast.md/);
  assert.match(await load(page, "scan.pdf"), /^Cannot open scan.pdf: .*PDF/);
  assert.match(await load(page, pages.sums), /^Cannot open .*no code/);
  assert.deepEqual(await codeIn(page), solved);

  write("by-hand.md", `\ufeff${read("sums-release/handout/sums.ast.md").replace("That is all", "My notes")}`);
  assert.match(await load(page, "by-hand.md"), /Its prose differs/);
  await press(page, "Undo reset");
  await press(page, "Undo reset");
  assert.deepEqual(await codeIn(page), solved);
});

/** Writes a small exercise with one question, "Cost", and gives the path of its woven handout. */
function weekly(folder, title, prose) {
  const tests = '[[test]]\nname = "a"\npoints = 1\nexpression = "a == 1"\n[[test]]\nname = "Cost"\npoints = 1\nmanual = true\n';
  write(`${folder}/exercise.toml`, `format = 2\ntitle = "${title}"\ndocument = "work.md"\n${tests}`);
  write(`${folder}/work.md`, `${prose}\n\n    %+ %% BEGIN SOLUTION\n    %+ Let a = 1.\n    %+ %% END SOLUTION\n`);
  astarte("assign", folder, "--out", `${folder}-release`);
  return `${folder}-release/work-handout.html`;
}

test("a field goes by its question, not by prose that opens with the same word", async (t) => {
  const page = await open(t, weekly("label", "A", "# Cost\n\nCost matters.\n\n**Cost** (2 points). How much?\n\nThe end."));
  assert.match(await page.locator("p:has(+ .play-answer)").textContent(), /How much/);
});

test("exercises whose documents have one name and heading keep their edits apart", async (t) => {
  const [first, second] = [1, 2].map((week) => weekly(`week${week}`, `Week ${week}`, "# Homework"));
  const page = await open(t, first);
  const address = page.url();
  for (const [url, text] of [[address, "%% first"], [address.replace(first, second), "%% second"]]) {
    await page.goto(url);
    await editors(page).fill(text);
  }
  await page.goto(address);
  assert.deepEqual(await codeIn(page), ["%% first"]);
});

test("Ctrl+S saves the work wherever the focus is, on any keyboard", async (t) => {
  weekly("course/week", "A", "# Homework");
  fs.rmSync(path.join(scratch, "course/week-release"), { recursive: true });
  astarte("book", "build", "course", "--out", "course-book");
  const page = await open(t, "course-book/week/work.html");
  const isTaken = (key) =>
    page.locator("body").evaluate((body, key) => {
      const init = { code: "KeyS", ctrlKey: true, bubbles: true, cancelable: true, ...key };
      return !body.dispatchEvent(new KeyboardEvent("keydown", init));
    }, key);
  for (const key of ["s", "S", "ы"]) {
    const [download] = await Promise.all([page.waitForEvent("download"), isTaken({ key }).then(assert)]);
    assert.equal(download.suggestedFilename(), "work.md");
  }
  assert(!(await isTaken({ key: "ś", altKey: true })));
  assert(!(await isTaken({ key: "o" })));
});

test("a second save, which the browser renames, is the one to hand in", async (t) => {
  const page = await open(t, pages.sums);
  await solve(page, "sums");
  fs.copyFileSync(path.join(scratch, await save(page)), path.join(scratch, "sums.ast (1).md"));
  await page.locator(".play-files [role=status]", { hasText: /with a number.*Hand in the newest/ }).first().waitFor();
  assert.equal(score("sums", "sums.ast (1).md"), "6.3 / 8.3");
});

test("no word of a save outlasts a change to the code or to an answer", async (t) => {
  const page = await open(t, pages.sums);
  for (const field of [page.getByLabel("Your answer: Cost"), editors(page).first()]) {
    await press(page.locator(".play-controls"), "Save");
    await page.locator(".play-controls").getByText("Saved among").waitFor();
    await field.fill("%% More");
    assert.equal(await page.getByText("Saved among").count(), 0);
  }
});

test("the page says when work is in no file, after a reload too", async (t) => {
  const page = await open(t, pages.sums);
  const isDue = async () => (await page.getByText("not saved to a file").count()) > 0;
  await page.getByText("Safari does so after a week").first().waitFor();
  assert(!(await isDue()));
  for (const text of ["%% One", "%% Two"]) {
    await editors(page).first().fill(text);
    await page.locator(".play-controls").getByText("not saved to a file").waitFor();
    await page.reload();
    assert(await isDue());
    await save(page);
    assert(!(await isDue()));
    await page.reload();
    assert(!(await isDue()));
  }
});

test("a preview that runs no script says to download the page", async (t) => {
  const notice = "download the file and open it in your browser";
  write("preview.html", `<iframe sandbox src="${pages.sums}"></iframe>`);
  await (await open(t, "preview.html")).frameLocator("iframe").getByText(notice).waitFor();
  assert.equal(await (await open(t, pages.sums)).getByText(notice).count(), 0);
});
