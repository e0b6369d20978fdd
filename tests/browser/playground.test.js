// Running programs in a page. Each test is run in a book that is served, hosted, and read from disk.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs/promises";
import http from "node:http";
import path from "node:path";
import { after, test } from "node:test";

import { DEEPEST } from "./exercises.js";
import { controlsOf, edit, press, says } from "./reader.js";
import { astarte, binary, open, scratch, write } from "./support.js";

const QUEENS = "examples/nqueens/nqueens.html";

const routes = { "book serve": await served(), "a web server": await hosted(), disk: "manual/" };

async function served() {
  const server = spawn(binary, ["book", "serve", "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  after(() => server.kill());
  const [line] = await once(server.stdout, "data");
  return String(line).match(/http:\S+/)[0];
}

/** A host that has only files, and keeps the book in a subfolder. */
async function hosted() {
  astarte("book", "build", "--out", "manual");
  const types = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
  const server = http.createServer(async (request, response) => {
    const file = path.join(scratch, new URL(request.url, "http://127.0.0.1").pathname);
    const body = await fs.readFile(file).catch(() => null);
    response.writeHead(body ? 200 : 404, { "Content-Type": types[path.extname(file)] ?? "text/plain" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  after(() => (server.close(), server.closeAllConnections()));
  return `http://127.0.0.1:${server.address().port}/manual/`;
}

/** Opens n queens, and copies each solution into its hole. */
async function solvedQueens(t, home) {
  const page = await open(t, home + QUEENS);
  const solutions = await page.locator("details.solution pre").allTextContents();
  assert.equal(solutions.length, 3);
  for (const [index, solution] of solutions.entries()) {
    await page.getByRole("textbox", { name: "Code" }).nth(index).fill(solution);
  }
  return page;
}

for (const [route, home] of Object.entries(routes)) {
  test(`${route}: the search of n queens opens in its page`, async (t) => {
    const page = await solvedQueens(t, home);
    await press(controlsOf(page, "found := 0"), "See the search");
    await page.getByRole("textbox", { name: "Input" }).fill("4");
    await page.keyboard.press("Enter");
    const search = page.frameLocator("iframe.search-tree");
    await search.getByText("60 choices,").waitFor();
    await press(search, "Next thread with the picked ending");
    assert.equal(await search.locator("td", { hasText: "●" }).count(), 4);

    for (const [theme, colour] of [["navy", "rgb(23, 24, 28)"], ["light", "rgb(253, 252, 249)"]]) {
      await page.evaluate((theme) => (document.documentElement.className = `js ${theme}`), theme);
      const frame = await (await page.$("iframe.search-tree")).contentFrame();
      await frame.waitForFunction((colour) => getComputedStyle(document.body).backgroundColor === colour, colour);
    }
  });

  test(`${route}: n queens is edited and run, and the edit outlives a reload`, async (t) => {
    const page = await solvedQueens(t, home);
    const solve = async (size, count) => {
      await press(controlsOf(page, "found := 0"), "Run");
      await page.getByRole("textbox", { name: "Input" }).fill(size);
      await page.keyboard.press("Enter");
      await says(page, /Finished|error/);
      const transcript = await page.locator(".transcript").textContent();
      assert(transcript.startsWith(`How large a board shall I use? ${size}\n`), transcript);
      assert(transcript.endsWith(`There are ${count} solutions.\n`), transcript.slice(-99));
    };
    await solve("8", 92);
    await edit(page, "found := 0", "found := 100");
    await page.locator(".play-editor .literal", { hasText: "100" }).waitFor();
    await solve("4", 102);
    await page.reload();
    await solve("5", 110);
    await press(controlsOf(page, "found := 0"), "Reset");
    await press(page, "Undo reset");
    await solve("1", 101);
    await press(controlsOf(page, "found := 0"), "Reset");
    await page.reload();
    await solve("4", 2);
    assert.equal(await page.locator(".play-editor").count(), 3);
  });

  test(`${route}: an error is shown at its place, in whichever listing`, async (t) => {
    const page = await solvedQueens(t, home);
    await edit(page, "$(!found)", "\"😀\", $(!fuond)");
    await press(page.locator(".play-controls").first(), "Run");
    await says(page, "It does not compile");
    assert.equal(await page.locator(".play-editor mark").textContent(), "fuond");
    assert.match(await page.locator(".results .message").textContent(), /`fuond`[^]*`found`/);
    await press(page.locator(".results"), "Go to it");
    const atCaret = await page.locator("textarea:focus").evaluate((area) => area.value.slice(area.selectionStart));
    assert(atCaret.startsWith("fuond"), atCaret);
  });

  test(`${route}: the exercise is checked against its public tests`, async (t) => {
    const page = await solvedQueens(t, home);
    const controls = controlsOf(page, "Expect attacked?");
    await press(controls, "Check");
    await says(page, "6 of 6 public tests passed");

    await edit(page, "occupied?(diagRL (i, j) board)", "false");
    await press(controls, "Check");
    await says(page, "2 of 6 public tests passed");
    assert.match(await page.locator(".test", { hasText: "both diagonals" }).textContent(), /^Failed[^]*Hint: The one/);
    assert.match(await page.locator(".test", { hasText: "4 queens" }).textContent(), /two queens on one diagonal/);

    await press(controls, "Reset");
    const code = await page.getByRole("textbox", { name: "Code" }).first().inputValue();
    assert.match(code, /YOUR CODE HERE: Task 1[^\n]*\n\nExample/);
    await press(controls, "Check");
    await says(page, "0 of 6 public tests passed");
  });

  test(`${route}: an endless program is stopped, and the next one runs`, async (t) => {
    const page = await open(t, `${home}index.html`);
    const controls = await edit(page, "Let c =", 'Writeln["begun"]. While true do %While Let c =');
    await press(controls, "Run");
    await page.locator(".transcript", { hasText: "begun" }).waitFor();
    await press(controls, "Stop");
    await says(page, "Stopped");
    await press(controls, "Reset");
    await press(controls, "Run");
    await says(page, "Finished");
    assert.match(await page.locator(".transcript").textContent(), /\(5,12,13\)/);
  });

  test(`${route}: hard programs end with an answer or a message`, async (t) => {
    const page = await open(t, `${home}index.html`);
    await press(page, "Edit");
    for (const [code, shown] of [
      ...DEEPEST,
      ["Execute Writeln[$(2 ^ 64 + 1), $(dup (2 ^ 32 + 1) 'a')]. %Execute", /error: .*(memory|steps)/],
      ["Define up ?n = 1 + up n. Execute Writeln[$(up 0)]. %Execute", /error: .*memory/],
      ['Execute While true do Writeln["more"]. %While %Execute', /error: .*output/],
      ['Import "../../examples/tour/tour".', /no such file to import/],
    ]) {
      await page.getByRole("textbox", { name: "Code" }).fill(code);
      await page.keyboard.press("Control+Enter");
      await says(page, /Finished|error|not compile|Cannot/);
      assert.match(await page.locator(".play-console").textContent(), shown, await page.locator(".play-controls").textContent());
    }
  });

  test(`${route}: a printed script is text, and in a frame it does not run`, async (t) => {
    const page = await open(t, `${home}running.html`);
    const script = "<script>alert(1)</script><img src='/a' onerror='alert(2)'>";
    const asText = await edit(page, "Divisors of? ", script);
    await press(asText, "Run");
    await press(page, "Send");
    await says(page, "Finished");
    assert.equal(await page.locator(".transcript").textContent(), `${script}28\n[1,2,4,7,14,28]\n`);

    const requests = [];
    page.on("response", (response) => requests.push(new URL(response.url()).pathname));
    await press(await edit(page, "The count is", `${script}Now`), "Run");
    await press(page.locator(".play-console"), "-1");
    const frame = page.frameLocator(".play-console iframe:not(.loading)");
    await frame.getByText("Now -1.").waitFor();
    assert.equal(await frame.locator("script").count(), 1);
    assert(!requests.includes("/a"));
  });

  test(`${route}: a game is clicked through, on a phone`, async (t) => {
    const page = await open(t, `${home}examples/tictactoe/tictactoe.html`, { viewport: { width: 360, height: 740 } });
    const cell = (name) => page.getByRole("button", { name: `Cell ${name}` });
    const message = (text) => page.frameLocator(".play-console iframe:not(.loading)").getByText(text).waitFor();
    await cell("1: free").click();
    await cell("5: O").click();
    await message("Cell 5 is taken");
    await cell("2: free").click();
    await cell("3: O").waitFor();
    await cell("9: free").press("Enter");
    await message("I win");
    await page.keyboard.press("Enter");
    await cell("1: O").waitFor();
    assert.equal(await cell("").count(), 9);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  });

  test(`${route}: a program in chunks prints what was recorded, and a handout finds its given file`, async (t) => {
    const page = await open(t, `${home}examples/jugs/jugs.html`);
    await press(page.locator(".play-controls").first(), "Run");
    await press(page, "Send");
    await says(page, "Finished");
    const [input, output] = await page.locator("pre.panel").allTextContents();
    assert.equal(await page.locator(".transcript").textContent(), `${input}\n${output}\n`);

    await page.goto(new URL("../change/change.html", page.url()).href);
    await press(page.locator(".play-controls").first(), "Check");
    await says(page, /^0 of \d+ public tests passed/);
    assert.match(await page.locator(".test").first().textContent(), /^Failed asSum[^]*right: "10 \+ 5 \+ 5"/);
  });

  test(`${route}: 92 boards are shown as tables`, async (t) => {
    const page = await open(t, `${home}examples/boards/boards.html`);
    await press(page.locator(".play-controls").last(), "Run");
    await press(page, "Send");
    await says(page, "Finished, and 3 examples held");
    assert.equal(await page.frameLocator(".play-console iframe").locator("table").count(), 92);
  });
}

test("an exercise opens with its holes, and shows its solution only when asked", async (t) => {
  const page = await open(t, `manual/${QUEENS}`);
  await press(page.locator(".play-controls").first(), "Check");
  await says(page, "0 of 6 public tests passed");
  const secrets = /diagRL \(i, j\) board\)|Increment found|whole algorithm/g;
  assert.equal((await page.locator("main").innerText()).match(secrets), null);
  for (const summary of await page.locator("details.solution > summary").all()) {
    await summary.click();
  }
  assert.equal((await page.locator("main").innerText()).match(secrets).length, 3);
});

test("a chapter runs with the chapters that it imports", async (t) => {
  write("chain/a.ast.md", '%+ Define word = "</script>".');
  write("chain/b.ast.md", '%+ Import "a". Define words = word ++ word.');
  write("chain/c.ast.md", '%+ Import "b". Execute Writeln[$(length words), " characters"]. %Execute');
  astarte("book", "build", "chain", "--out", "chained");
  const page = await open(t, "chained/c.html");
  await press(page, "Run");
  await page.getByText("18 characters").waitFor();
});
