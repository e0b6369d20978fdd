// The page of `astarte tree`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { astarte, binary, open, scratch, write } from "./support.js";

const queens = fileURLToPath(new URL("../../examples/nqueens/nqueens.ast.html", import.meta.url));

function queensPage(size) {
  execFileSync(binary, ["tree", queens, "-o", `queens-${size}.html`], {
    cwd: scratch,
    input: `${size}\n`,
    stdio: "pipe",
  });
  return `queens-${size}.html`;
}

const cells = (page, name) => page.locator("figure", { hasText: name }).locator("td").allTextContents();
const queensOn = async (page) => (await cells(page, "board")).filter((cell) => cell === "●").length;

test("stepping across a backtrack takes queens back and keeps the counter", async (t) => {
  const page = await open(t, queensPage(4));
  assert.match(await page.textContent("#summary"), /^60 choices/);
  await page.click("#result");
  assert.deepEqual([await queensOn(page), await cells(page, "found")], [4, ["1"]]);
  assert.match(await page.textContent("#output"), / \. Q \. \.\n/);
  assert.equal(await page.textContent("#source mark"), "{false}");

  const said = [];
  for (let step = 0; step < 3; step++) {
    await page.keyboard.press("ArrowRight");
    said.push(await page.textContent("#event"));
  }
  assert.deepEqual(said, ["resumed", "found kept at 1", "board#(4,3) restored to false"]);
  assert.deepEqual([await queensOn(page), await cells(page, "found")], [3, ["1"]]);
  assert.deepEqual([await page.locator("td.restore").count(), await page.locator("td.keep").count()], [1, 1]);

  await page.click("#back");
  assert.equal(await queensOn(page), 4);
});

test("a dead subtree is folded and counted, and opens on request", async (t) => {
  const page = await open(t, queensPage(4));
  const dead = page.locator(".row", { hasText: "dead end, 16 nodes" }).first();
  await dead.locator(".fold").click();
  assert.equal(await queensOn(page), 1);
  assert.equal(await page.locator(".row", { hasText: "dead end, 8 nodes" }).count(), 1);
  await page.click("#play");
  await page.locator("#event", { hasText: "failed at" }).waitFor();
});

test("a search of millions of nodes is cut, and says so", async (t) => {
  const page = await open(t, queensPage(12));
  assert.match(await page.textContent("#summary"), /cut after its first 20000 nodes/);
  assert((await page.locator(".row").count()) < 100);
});

test("what a program prints stays text", async (t) => {
  write("script.ast", 'Execute Var b := "<img src=x>". Writeln[each ["</script><script>alert(1)</script>"]]. %Execute');
  astarte("tree", "script.ast", "-o", "script.html");
  const page = await open(t, "script.html");
  await page.keyboard.press("End");
  assert.equal(await page.textContent("#output"), "</script><script>alert(1)</script>\n");
  assert.deepEqual(await cells(page, "b"), ['"<img src=x>"']);
});

test("the current row stays in view however deep it is", async (t) => {
  write("deep.ast", "Execute For ?i from 1 _upto_ 60 do Ignore each [i, 0]. %For %Execute");
  astarte("tree", "deep.ast", "-o", "deep.html");
  const page = await open(t, "deep.html");
  for (const key of ["End", "Home"]) {
    await page.keyboard.press(key);
    const [tree, label] = await Promise.all(
      ["#tree", '.row[aria-selected="true"] code'].map((selector) => page.locator(selector).first().boundingBox()),
    );
    assert(label.x >= tree.x && label.x + label.width <= tree.x + tree.width, key);
  }
});
