import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { astarte, binary, open, scratch, write } from "./support.js";

astarte("book", "build", "--out", "manual");

/**
 * @param {import("playwright-core").Page} page
 * @param {string} word
 */
async function search(page, word) {
  await page.locator("#mdbook-search-toggle").click();
  await page.locator("#mdbook-searchbar").fill(word);
  await page.locator("#mdbook-searchresults-header", { hasText: `'${word}'` }).waitFor();
  return page.locator("#mdbook-searchresults a");
}

for (const [word, place] of [
  ["each", "#each"],
  ["Let", "#let-and-define"],
  ["For", "#for"],
  ["If", "#if"],
  ["_upto_", "#def-upto"],
  ["odd?", "#def-odd-q"],
  ["collect/sort", "#collectsort"],
  ["[:", "#collecting--"],
  ["::", "#operators"],
  ["!", "#operators"],
  ["$", "#operators"],
  ["=/=", "#operators"],
  ["<:", "#boxes-var-and-assign"],
  ["%+", "#marks"],
  ['"each"', "#each"],
  ["`_upto_`", "#def-upto"],
  ["“named parts”", "#named-parts"],
]) {
  test(`from disk, a search for ${word} leads to ${place}`, async (t) => {
    const page = await open(t, "manual/index.html");
    const addresses = await (await search(page, word)).evaluateAll((links) => links.map((link) => link.hash));
    assert.equal(addresses[0], place, addresses.join(" "));
  });
}

test("a word from another language leads to ours", async (t) => {
  for (const [word, page] of [["!=", /first-program|sheet/], ["memoization", /remembering|language/]]) {
    const results = await search(await open(t, "manual/index.html"), word);
    assert.match(await results.first().getAttribute("href"), page);
  }
});

test("search keeps its results at an arrow key, and says when it has no index", async (t) => {
  write("two/a.md", "# Zebra");
  write("two/b.md", "# Other");
  astarte("book", "build", "two", "--out", "two-book");
  const index = path.join(scratch, "two-book/searchindex.js");
  fs.renameSync(index, `${index}.away`);
  const page = await open(t, "two-book/a.html");
  await page.keyboard.press("/");
  await page.getByText("searchindex.js, did not load").waitFor();
  fs.renameSync(`${index}.away`, index);
  await page.keyboard.type("zebra");
  await page.locator("#mdbook-searchresults a").focus();
  await page.evaluate(() => document.addEventListener("keydown", () => (window.wouldTurn = true)));
  await page.keyboard.press("ArrowRight");
  assert.deepEqual(await page.evaluate(() => [location.pathname.endsWith("a.html"), window.wouldTurn]), [true, undefined]);
});

test("each error that the book has recorded is what Run gives", async (t) => {
  const files = fs.readdirSync(path.join(scratch, "manual"), { recursive: true });
  const hasErrors = (file) => fs.readFileSync(path.join(scratch, "manual", file), "utf8").includes('class="panel errors"');
  const chapters = files.filter((file) => file.endsWith(".html") && file !== "print.html" && hasErrors(file));
  assert(chapters.length >= 5);
  for (const chapter of chapters) {
    const page = await open(t, `manual/${chapter}`);
    for (const recorded of await page.locator(".panel.errors").all()) {
      const controls = recorded.locator("xpath=preceding-sibling::*[contains(@class, 'play-controls')][1]");
      await controls.getByRole("button", { name: "Run" }).click();
      await controls.getByText(/error|not compile/).waitFor();
      const messages = await controls.locator("xpath=following-sibling::*[1]").locator(".results pre").allTextContents();
      assert.equal(messages.join("\n"), await recorded.textContent());
    }
  }
});

test("search finds any script, puts a definition first, and works by keyboard", async (t) => {
  write("scripts/a.md", "# Один\n\nПеребор, перебор и снова перебор. 回溯搜索算法很有用。");
  write("scripts/b.md", "# Два\n\n## Перебор\n\nС возвратом.");
  astarte("book", "build", "scripts", "--out", "scripts-book");
  const page = await open(t, "scripts-book/a.html");
  assert.deepEqual(await (await search(page, "搜索")).allTextContents(), ["Один"]);
  await page.keyboard.press("Escape");
  await page.keyboard.press("/");
  await page.keyboard.type("перебор");
  assert.deepEqual(await page.locator("#mdbook-searchresults a").allTextContents(), ["Два » Перебор", "Один"]);
  await page.keyboard.press("Enter");
  await page.waitForURL(/b\.html/);
  await page.goBack();
  await page.locator("#mdbook-searchresults a", { hasText: "Один" }).waitFor();
});

test("a name shows its type, and leads to its definition", async (t) => {
  const page = await open(t, "manual/examples/sudoku/sudoku.html");
  const use = page.locator(".listing a[href]", { hasText: "peersOf" }).last();
  await use.scrollIntoViewIfNeeded();
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await use.hover();
  assert.equal(await page.getByRole("tooltip").textContent(), "peersOf: (Integer, Integer) -> [(Integer, Integer)]");
  await use.click();
  const definition = page.locator(".listing :target");
  assert.equal(await definition.textContent(), "peersOf");
  assert.equal(await definition.evaluate((name) => name.previousElementSibling.textContent), "Define");
});

test("a name from the library leads to the library's page", async (t) => {
  const page = await open(t, "manual/index.html");
  await page.locator(".listing a", { hasText: "each" }).first().click();
  await page.waitForURL("**/lang/library/standard.html#def-each");
  assert.equal(await page.locator(".listing :target").textContent(), "each");
});

test("no page is wider than a phone", async (t) => {
  const page = await open(t, "manual/toc.html", { viewport: { width: 360, height: 700 } });
  const addresses = await page.locator("a[href]").evaluateAll((links) => links.map((link) => link.href));
  assert(addresses.length > 30);
  for (const address of addresses) {
    await page.goto(address);
    const excess = await page.locator("#mdbook-content").evaluate((it) => it.scrollWidth - it.clientWidth);
    assert.equal(excess, 0, address);
  }
});

test("markup in a string or a heading shows as text, in the page and in search results", async (t) => {
  const markup = "<script>alert(1)</script><img src=x onerror=alert(2)>";
  write("marked-up/a.md", `# Zebra \`${markup}\`\n\n\`\`\`astarte,run\nExecute Writeln["${markup}"]. %Execute\n\`\`\`\n`);
  astarte("book", "build", "marked-up", "--out", "marked-up-book");
  const page = await open(t, "marked-up-book/index.html");
  assert.equal(await page.locator(".listing .string").innerText(), `"${markup}"`);
  assert.equal(await page.locator(".panel.output").innerText(), markup);
  assert.match(await (await search(page, "zebra")).first().innerText(), /<script>alert\(1\)<\/script>/);
  assert.equal(await page.locator("img").count(), 0);
});

test("an exercise holds nothing of its solution", async (t) => {
  fs.cpSync(new URL("../../examples/nqueens", import.meta.url), path.join(scratch, "queens"), { recursive: true });
  const manifest = fs.readFileSync(path.join(scratch, "queens/exercise.toml"), "utf8");
  write("queens/exercise.toml", manifest.replace("show_solution = true", ""));
  astarte("book", "build", "queens", "--out", "queens-book");
  for (const name of ["index.html", "print.html"]) {
    const page = await open(t, `queens-book/${name}`);
    const text = await page.locator("main").textContent();
    assert.equal(await page.locator(".play-editor", { hasText: "YOUR CODE HERE" }).count(), 3);
    assert.doesNotMatch(text, /Define PlaceQueens\(|Increment found|whole algorithm/);
    assert.equal(await (await search(page, "Increment")).count(), 0);
  }
});

test("a served page follows its source, and shows why when it cannot", async (t) => {
  write("served/a.md", "# First");
  const server = spawn(binary, ["book", "serve", "served", "--port", "0"], { cwd: scratch, stdio: "pipe" });
  t.after(() => server.kill());
  const [line] = await once(server.stdout, "data");
  const page = await open(t, String(line).match(/http:\S+/)[0]);

  write("served/a.md", "# First\n\n[<b>](gone.md)");
  assert.match(await page.getByRole("alert").textContent(), /this link is broken[^]*\[<b>\]/);
  write("served/a.md", "# Second");
  await page.locator("main h1", { hasText: "Second" }).waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
});
