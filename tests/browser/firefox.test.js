// From the one-file handout to the marks, in Firefox. Playwright drives only its own build of that, so
// this speaks WebDriver BiDi.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import puppeteer from "puppeteer-core";

import { EXERCISES, assign, score } from "./exercises.js";
import { astarte, onPath, root, scratch } from "./support.js";

const downloads = path.join(scratch, "downloads");
fs.mkdirSync(downloads);
const firefox = await puppeteer.launch({
  browser: "firefox",
  executablePath: onPath("firefox-esr", "firefox", "firefox.exe"),
  extraPrefsFirefox: { "browser.download.folderList": 2, "browser.download.dir": downloads },
});
after(() => firefox.close());

async function open(t, file) {
  const page = await firefox.newPage();
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.setDefaultTimeout(60_000);
  t.after(async () => {
    await page.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(pathToFileURL(path.join(scratch, file)).href);
  return page;
}

const press = (page, name) => page.locator(`::-p-xpath(//button[not(@hidden)][.="${name}" or @aria-label="${name}"])`).click();
const says = (page, text) => page.waitForSelector(`::-p-xpath(//*[@role="status"][contains(., "${text}")])`);
const codeIn = (page) => page.$$eval(".play-editor textarea", (areas) => areas.map((area) => area.value));

/** Types each answer on a line of its own, under its hole. */
async function solve(page, name) {
  for (const [index, area] of (await page.$$(".play-editor textarea")).entries()) {
    await area.evaluate((it) => {
      const end = it.value.search(/(?<=YOUR CODE HERE.*)$/m);
      it.focus();
      it.setSelectionRange(end, end);
    });
    await page.keyboard.type(`\n${EXERCISES[name].holes[index]}`);
  }
}

/** Firefox makes the file empty, and fills it afterwards. */
async function downloaded(name) {
  const file = path.join(downloads, name);
  while (!fs.statSync(file, { throwIfNoEntry: false })?.size) {
    await setTimeout(100);
  }
  return file;
}

for (const [name, checked, marks] of [["nqueens", "65 / 65", "100 / 100"], ["sums", "3.3 / 5.3", "6.3 / 8.3"]]) {
  test(`${name} is solved, saved, graded and opened again`, { timeout: 300_000 }, async (t) => {
    const page = await open(t, assign(name));
    await solve(page, name);
    const solved = await codeIn(page);
    await page.reload();
    await press(page, "Check");
    await says(page, `Score: ${checked}`);
    await press(page, "Save");
    const file = await downloaded(EXERCISES[name].document);
    assert.equal(score(name, file), marks);

    await page.evaluate(() => localStorage.clear());
    await page.reload();
    assert.notDeepEqual(await codeIn(page), solved);
    await (await page.$("input[type=file]")).uploadFile(file);
    await says(page, "Opened");
    assert.deepEqual(await codeIn(page), solved);
  });
}

test("a book runs from disk, with its game and its search", async (t) => {
  astarte("book", "build", path.join(root, "book"), "--out", "manual");
  const game = await open(t, "manual/examples/tictactoe/tictactoe.html");
  await press(game, "Cell 1: free");
  await game.waitForSelector("[aria-label='Cell 5: O']");

  const page = await open(t, "manual/index.html");
  await press(page, "Run");
  await says(page, "Finished");
  await press(page, "See the search");
  const search = await page.waitForFrame((frame) => frame !== page.mainFrame());
  await search.waitForSelector("::-p-text(The run finished)");
});
