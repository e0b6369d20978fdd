// The page of `astarte tree`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { astarte, binary, open, scratch, write } from "./support.js";

/** Makes the page of an example, and gives its name. */
function examplePage(file, input, ...flags) {
  const example = fileURLToPath(new URL(`../../examples/${file}`, import.meta.url));
  execFileSync(binary, ["tree", example, "-o", "example.html", ...flags], { cwd: scratch, input, stdio: "pipe" });
  return "example.html";
}

const queensPage = (size, ...flags) => examplePage("nqueens/nqueens.ast.html", `${size}\n`, ...flags);

function pageOf(code, ...flags) {
  write("p.ast", code);
  astarte("tree", "p.ast", "-o", "p.html", ...flags);
  return "p.html";
}

const cells = (page, name) => page.locator("figure", { hasText: name }).locator(".cell").allTextContents();
const queensOn = async (page) => (await cells(page, "board")).filter((cell) => cell === "●").length;
const rows = (page) => page.locator(".row").evaluateAll((all) => all.map((row) => row.title));

/** Presses a key so many times, and gives what the page said after each. */
async function press(page, key, times = 1) {
  const said = [];
  while (said.length < times) {
    await page.keyboard.press(key);
    said.push(await page.textContent("#event"));
  }
  return said;
}

/** The places on the page where the picture has exactly the colour of a style, from left to right. */
const spotsOf = (page, style) =>
  page.evaluate(async (style) => {
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    const canvas = document.querySelector("canvas");
    const wanted = getComputedStyle(document.querySelector(`#colour-${style}`)).color;
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const { left, top } = canvas.getBoundingClientRect();
    const spots = [];
    for (let at = 0; at < data.length; at += 4) {
      if (data[at + 3] === 255 && `rgb(${data.slice(at, at + 3).join(", ")})` === wanted) {
        spots.push({ x: left + ((at / 4) % canvas.width), y: top + Math.floor(at / 4 / canvas.width) });
      }
    }
    return spots.sort((a, b) => a.x - b.x);
  }, style);

test("stepping across a backtrack takes queens back and keeps the counter", async (t) => {
  const page = await open(t, queensPage(4));
  assert.match(await page.textContent("#summary"), /^60 choices, 46 failures\. /);
  await page.click("#next");
  assert.deepEqual([await queensOn(page), await cells(page, "found")], [4, ["1"]]);
  assert.match(await page.textContent("#output"), / \. Q \. \.\n/);
  assert.equal(await page.textContent("#source mark"), "{false}");
  assert.match(await page.textContent("#event.picked"), /^printed, then failed at \{false\}/);

  assert.deepEqual(await press(page, "ArrowRight", 3), ["resumed", "found kept at 1", "board#(4,3) restored to false"]);
  assert.deepEqual([await queensOn(page), await cells(page, "found")], [3, ["1"]]);
  assert.deepEqual([await page.locator("td.restore").count(), await page.locator("td.keep").count()], [1, 1]);

  await page.click("#back");
  assert.equal(await queensOn(page), 4);
});

test("a dead subtree is folded and counted, and opens on request", async (t) => {
  const page = await open(t, queensPage(4));
  assert.equal((await rows(page))[1], "j = 1 i = 1 dead end, 16 choices");
  await page.locator(".row .fold").nth(1).click();
  assert.equal(await queensOn(page), 1);
  assert((await rows(page)).includes("j = 4 i = 2 dead end, 8 choices"));
  await press(page, "Enter");
  assert.equal((await rows(page))[2], "j = 2 i = 1");
  await page.click("#play");
  await page.locator("#event", { hasText: "failed at" }).waitFor();
});

test("a click on a diamond in the picture goes there, also past the cut, and zooming keeps it in view", async (t) => {
  const page = await open(t, queensPage(7, "--max-nodes", "500"));
  assert.match(await page.textContent("#summary"), /^3,584 choices, 3,073 failures.*Only 500 nodes/);
  const last = (await spotsOf(page, "picked")).at(-1);
  await page.mouse.click(last.x - 4, last.y);
  assert.deepEqual([await queensOn(page), await cells(page, "found")], [7, ["40"]]);

  const inWhole = (await spotsOf(page, "picked")).length;
  await press(page, "+", 4);
  const inPart = (await spotsOf(page, "picked")).length;
  assert(inPart > 0 && inPart < inWhole / 2, `${inPart} of ${inWhole}`);
  await press(page, "0");
  assert.equal((await spotsOf(page, "picked")).length, inWhole);
});

test("the program has its counts, the costliest first, and each leads to a step there", async (t) => {
  const page = await open(t, pageOf("Execute\nLet x = each [1, 2].\nLet y = each [1, 2, 3].\n{x * y == 6}\n%Execute"));
  const ranked = await page.locator("#ranking span").allTextContents();
  assert.deepEqual(ranked, ["6 choices at 2 forks", "5 failed, 1 passed", "2 choices at 1 fork"]);
  assert.equal(await page.locator(".line", { hasText: "{x * y" }).locator(".counts").textContent(), ranked[1]);
  await page.locator("#ranking button").nth(1).press("Enter");
  assert.equal(await page.textContent("#event"), "failed at {x * y == 6}, where x = 1, y = 1");
});

test("what has printed or is unfinished is no dead end, and with no ending picked there is no next", async (t) => {
  const search = "Let x = each [1, 2, 3]; y = each [1, 2]. If x == 2 then Writeln[$y]. %If {y _div_ (3 - x) > 5}";
  const page = await open(t, pageOf(`Execute ${search} %Execute`));
  assert.deepEqual((await rows(page)).slice(1), [
    "x = 1 dead end, 2 choices",
    "x = 2 printed, 2 choices",
    "x = 3 unfinished, 1 choice",
  ]);
  assert.deepEqual([await press(page, "n"), await page.getAttribute("#next", "aria-disabled")], [["chose x = 1"], "true"]);
  assert.equal((await spotsOf(page, "picked")).length, 0);
});

test("the picture and Next follow the ending that is picked, and a reload keeps it and the step", async (t) => {
  const search = "Let x = each [1, 2, 3]. {x > 1} If x == 3 then Writeln[$x]. %If {false}";
  const page = await open(t, pageOf(`Execute Try ${search} %Try Writeln["done"]. %Execute`));
  assert.deepEqual(await page.locator(".ending").allTextContents(), [
    "1printed, then failed at {false}line 13",
    "1reached the end, outside any choiceline 1done",
    "1failed at {false}line 1",
    "1failed at {x > 1}line 1",
  ]);
  const [printed] = await spotsOf(page, "picked");
  await page.getByRole("radio", { name: "failed at {x > 1}" }).check();
  assert((await spotsOf(page, "picked")).at(-1).x < printed.x);
  assert.deepEqual(await press(page, "n"), ["failed at {x > 1}, where x = 1"]);

  await page.waitForURL(/#step=2&ending=3$/);
  await page.reload();
  assert.equal(await page.textContent("#event.picked"), "failed at {x > 1}, where x = 1");
});

test("a helper's collection is one step, until it is opened", async (t) => {
  const code = `Define doubles ?n = [: 2 * each [n, n + 1] :].
    Execute Let x = each(1 _upto_ 9). {head(doubles x) == 18} %Execute`;
  const page = await open(t, pageOf(code));
  const [collected, failed] = await press(page, "ArrowRight", 2);
  assert.deepEqual([collected, failed.slice(0, 9)], ["[: 2 * each [n, n + 1] :] collected 2 results: 2, 4", "failed at"]);
  await press(page, "ArrowLeft");
  await press(page, "Enter");
  assert.deepEqual(await press(page, "ArrowLeft", 3), ["resumed", "collected 4", "chose 2"]);
});

test("a long name leaves the outcome in sight, and a backquote stays in a value", async (t) => {
  const name = "aNameThatIsFarLongerThanAnyRowOfThePageHasRoomFor";
  const code = `Execute Let ${name} = each ["a\`b", "c"]; y = each [1, 2]. {${name} == "c"} %Execute`;
  const page = await open(t, pageOf(code), { viewport: { width: 340, height: 700 } });
  assert.equal(await page.textContent("#event"), `chose ${name} = "a\`b"`);
  const fits = (it) => it.getBoundingClientRect().right <= innerWidth && it.scrollWidth <= it.clientWidth;
  assert(await page.getByText("dead end, 2 choices").evaluate(fits));
});

test("a file with no Execute has a page that says so", async (t) => {
  const page = await open(t, pageOf("Define twice ?n = 2 * n."));
  assert.match(await page.innerText("body"), /^The search of p\.ast\s+0 choices\. The program has no Execute[^\n]*$/);
});

test("sudoku opens at its search, and its rows name their cells", async (t) => {
  const input = fs.readFileSync(new URL("../../examples/sudoku/input.txt", import.meta.url));
  const page = await open(t, examplePage("sudoku/sudoku.ast.html", input));
  assert.match(await page.textContent("#position"), /^step 2 of/);
  const [values, , , first] = await rows(page);
  assert.equal(values, "top-level values 90 choices");
  assert.match(first, /^grid#\(\d,\d\) := \d$/);

  await press(page, "ArrowUp", 3);
  assert.match(await page.textContent("#position"), /^top-level values, step 1 of/);
  await press(page, "End");
  await press(page, "ArrowRight");
  await press(page, "n");
  await page.locator("#event button").press("Enter");
  assert.match(await page.textContent("#event"), /\[6,4,3,8,9,2,5,7,1\]\]$/);
});

test("a table's entries and an unknown's candidates go and come back, and a call is recalled", async (t) => {
  const code = `Import "collect/hashtable"; "collect/constraint".
    Define{memo} twice ?n = 2 * n.
    Execute
      Let path = nonsharedTable(); digit = unknown(1 _upto_ 5).
      Let x = each [1, 2]. Put path, x, twice 4. Fix digit, x. {x == 2}
    %Execute`;
  const page = await open(t, pageOf(code));
  const state = async () => [await cells(page, "path"), await cells(page, "digit")].flat();
  assert.deepEqual(await state(), ["empty", "1..5"]);
  await press(page, "ArrowRight", 4);
  assert.deepEqual(await state(), ["18", "1"]);
  await press(page, "ArrowRight", 3);
  assert.deepEqual(await state(), ["1gone", "1..5"]);
  await press(page, "ArrowRight", 2);
  assert.equal(await page.textContent("#calls .recall"), "twice(4)8");
});

test("at the width of a phone nothing sticks out", async (t) => {
  const page = await open(t, examplePage("tour/tour.ast.md", ""), { viewport: { width: 340, height: 700 } });
  await press(page, "n");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);
  assert((await spotsOf(page, "picked")).length > 0);
});

test("on a phone the picture and the board are on one screen, under the controls", async (t) => {
  const page = await open(t, queensPage(8), { viewport: { width: 375, height: 740 } });
  const [controls, picture, board] = await Promise.all(
    ["nav", "#picture", "figure:has-text('board')"].map((selector) => page.locator(selector).boundingBox()),
  );
  assert(picture.y < board.y && controls.height + board.y + board.height - picture.y <= 740);
});

test("what a program prints stays text", async (t) => {
  const code = 'Execute Var b := "<img src=x>". Writeln[each ["</script><script>alert(1)</script>"]]. %Execute';
  const page = await open(t, pageOf(code));
  await page.keyboard.press("End");
  assert.equal(await page.textContent("#output"), "</script><script>alert(1)</script>\n");
  assert.deepEqual(await cells(page, "b"), ['"<img src=x>"']);
});

test("the current row stays in view however deep it is", async (t) => {
  const page = await open(t, pageOf("Execute For ?i from 1 _upto_ 15000 do Ignore each [i, 0]. %For %Execute"));
  for (const key of ["End", "Home"]) {
    await page.keyboard.press(key);
    const [tree, label] = await Promise.all(
      ["#tree", '.row[aria-selected="true"] code'].map((selector) => page.locator(selector).first().boundingBox()),
    );
    assert(label.x >= tree.x && label.x + label.width <= tree.x + tree.width, key);
    assert(label.y >= tree.y && label.y + label.height <= tree.y + tree.height, key);
    assert((await rows(page)).length < 100 && (await spotsOf(page, "lit")).length > 0, key);
  }
});
