// From the one-file handout to the marks, in WebKit.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { DEEPEST, EXERCISES, assign, score } from "./exercises.js";
import { astarte, scratch, write } from "./support.js";
import { KEYS, launchWebKit, until } from "./webdriver.js";

const webkit = await launchWebKit();

const open = (file) => webkit.goTo(pathToFileURL(path.join(scratch, file)).href);
const editor = (index) => `(//div[@class="play-editor"]//textarea)[${index + 1}]`;
const codeIn = () => webkit.evaluate(() => [...document.querySelectorAll(".play-editor textarea")].map((area) => area.value));
const textOf = (selector) => webkit.evaluate((it) => [...document.querySelectorAll(it)].map((found) => found.textContent).join(""), selector);
const says = (pattern) => until(async () => (await textOf("[role=status]")).match(pattern)?.input, pattern);

async function press(name) {
  await webkit.click(`//button[not(@hidden)][.="${name}"]`);
}

/** Puts the caret after an editor's hole. */
function aim(index) {
  return webkit.evaluate((index) => {
    const area = document.querySelectorAll(".play-editor textarea")[index];
    const end = area.value.search(/(?<=YOUR CODE HERE.*)$/m);
    area.focus();
    area.setSelectionRange(end, end);
  }, index);
}

/** WebKitGTK would ask where to put a download, so this takes the file as the page hands it over. */
async function save(name) {
  await webkit.evaluate(() => {
    const createObjectURL = URL.createObjectURL;
    URL.createObjectURL = (blob) => ((window.saved = blob), createObjectURL(blob));
    HTMLAnchorElement.prototype.click = () => {};
  });
  await press("Save");
  await says(/Saved among/);
  write(name, Buffer.from(await webkit.evaluate(async () => [...new Uint8Array(await window.saved.arrayBuffer())])));
  return path.join(scratch, name);
}

for (const [name, checked, marks] of [["nqueens", "65 / 65", "100 / 100"], ["sums", "3.3 / 5.3", "6.3 / 8.3"]]) {
  test(`${name} is solved, saved, graded and opened again`, async () => {
    const page = assign(name);
    await open(page);
    for (const [index, answer] of EXERCISES[name].holes.entries()) {
      await aim(index);
      await webkit.evaluate((text) => document.execCommand("insertText", false, text), `\n${answer}`);
    }
    const solved = await codeIn();
    await open(page);
    await press("Check");
    assert.match(await says(/Score|Cannot|cannot/), new RegExp(`Score: ${checked}`));
    const file = await save(EXERCISES[name].document);
    assert.equal(score(name, file), marks);

    await webkit.evaluate(() => localStorage.clear());
    await open(page);
    assert.notDeepEqual(await codeIn(), solved);
    await webkit.type("//input[@type='file']", file);
    await says(/Opened/);
    assert.deepEqual(await codeIn(), solved);
  });
}

test("the editor completes a name, indents and undoes", async () => {
  await open(assign("tags"));
  const [given] = await codeIn();
  await aim(0);
  await webkit.type(editor(0), `${KEYS.enter}${KEYS.tab}Let a = reve`);
  await until(() => textOf("[role=option]"));
  await webkit.type(editor(0), KEYS.tab);
  assert.match((await codeIn())[0], /HERE.*\n {2}Let a = reverse$/m);
  await webkit.type(editor(0), KEYS.control + "z".repeat(9) + KEYS.release);
  assert.deepEqual(await codeIn(), [given]);
});

test("the deepest nesting runs, and so does the next program after Stop", async () => {
  write("deep.ast", "Let a = 1.");
  astarte("weave", "deep.ast", "-o", "deep.html");
  await open("deep.html");
  await press("Edit");
  const run = async (code) => {
    await webkit.evaluate((code) => {
      Object.assign(document.querySelector(".play-editor textarea"), { value: code }).dispatchEvent(new Event("input"));
    }, code);
    await press("Run");
  };
  await run("Execute While true do %While %Execute");
  await says(/Running/);
  await press("Stop");
  for (const [code, shown] of DEEPEST) {
    await run(code);
    const status = await says(/Finished|not compile|Cannot/);
    assert.match(await textOf(".play-console :is(.transcript, .results)"), shown, `${status} ${code.slice(0, 40)}`);
  }
});
