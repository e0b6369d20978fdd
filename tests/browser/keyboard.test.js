// A book by keyboard, on a phone, on paper and in the dark.
import assert from "node:assert/strict";
import { test } from "node:test";

import { boxOf, controlsOf, edit, press, says } from "./reader.js";
import { astarte, open } from "./support.js";

astarte("book", "build", "--out", "manual");

const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
const GAME = "manual/examples/tictactoe/tictactoe.html";
const QUEENS = "manual/examples/nqueens/nqueens.html";

const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

async function tabTo(page, selector) {
  for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
    assert(presses < 200, `Tab does not reach ${selector}`);
    await page.keyboard.press("Tab");
  }
}

async function assertOnScreen(page, locator) {
  const [{ x, y, width, height }, screen] = [await boxOf(locator), page.viewportSize()];
  assert(x >= 0 && y >= 0 && x + Math.min(width, 9) <= screen.width && y + height <= screen.height, `at ${x}, ${y}`);
}

/** Whether an arrow key got as far as the listener with which mdBook turns the page. */
async function turnsPage(page) {
  await page.evaluate(() => {
    window.turned = false;
    document.addEventListener("keydown", () => (window.turned = true));
  });
  await page.keyboard.press("ArrowRight");
  return page.evaluate(() => window.turned !== false);
}

test("arrow keys move on the board and in an output, and turn no page", async (t) => {
  const game = await open(t, GAME);
  await game.getByRole("button", { name: "Cell 1: free" }).press("Enter");
  await game.getByRole("button", { name: "Cell 5: O" }).waitFor();
  assert.equal(await turnsPage(game), false);
  await game.keyboard.press("ArrowDown");
  assert.equal(await focused(game), "Cell 5: O");

  const page = await open(t, "manual/index.html");
  await page.locator(".panel.output samp").first().click();
  assert.equal(await turnsPage(page), false);
  await press(page, "Run");
  await says(page, "Finished");
  await page.locator(".transcript").click();
  assert.equal(await turnsPage(page), false);
  const address = page.url();
  await page.locator("main p").first().click({ position: { x: 1, y: 1 } });
  await page.keyboard.press("ArrowRight");
  await page.waitForURL((url) => url.href !== address);
});

test("Tab reaches the contents, and the types of names", async (t) => {
  const page = await open(t, QUEENS, { viewport: { width: 800, height: 600 } });
  await tabTo(page, "#mdbook-sidebar-toggle");
  await page.keyboard.press("Enter");
  await page.locator("#mdbook-sidebar").waitFor();
  await tabTo(page, ".listing a.name");
  const first = await focused(page);
  await page.getByRole("tooltip").getByText(first).first().waitFor();

  await page.locator("#def-emptyBoard").focus();
  await page.keyboard.press("ArrowRight");
  await page.getByRole("tooltip").getByText("n: Integer").waitFor();
});

test("Go to it brings the error on screen, on a phone too", async (t) => {
  const page = await open(t, QUEENS, PHONE);
  await edit(page, '" solutions."]', '" solutions, which is a long way to the right", fuond]');
  await press(page.locator(".play-controls").first(), "Run");
  await press(page.locator(".results"), "Go to it");
  await assertOnScreen(page, page.locator(".play-editor mark"));
});

test("a link into an edited listing leads to its line", async (t) => {
  const page = await open(t, QUEENS);
  await edit(page, "Define emptyBoard", "%% Two\n%% more lines\nDefine emptyBoard");
  for (let click = 0; click < 2; click++) {
    await page.locator(".index a", { hasText: "emptyBoard" }).click();
    await page.locator(".line.linked", { hasText: "Define emptyBoard" }).waitFor();
    await assertOnScreen(page, page.locator(".line.linked"));
  }
});

for (const [screen, options] of Object.entries({ desktop: {}, phone: PHONE })) {
  test(`the board stays put while the computer thinks, on a ${screen}`, async (t) => {
    const page = await open(t, GAME, options);
    const cell = (name) => page.getByRole("button", { name: `Cell ${name}` });
    await cell("9: free").scrollIntoViewIfNeeded();
    await page.evaluate(() => {
      window.places = new Set();
      const note = () => {
        const corner = [...document.querySelectorAll(".target")].find((it) => it.checkVisibility());
        window.places.add(JSON.stringify(corner?.getBoundingClientRect()));
        requestAnimationFrame(note);
      };
      note();
    });
    await cell("7: free").click();
    await cell("5: O").waitFor();
    await cell("8: free").click();
    await cell("9: O").waitFor();
    assert.equal(await page.evaluate(() => [...window.places].join("\n")), await page.evaluate(() => [...window.places][0]));
  });
}

test("on paper no line is cut", async (t) => {
  const page = await open(t, "manual/index.html");
  const long = "0123456789".repeat(30);
  await press(await edit(page, "Let c =", `Writeln["${long}"]. Let c =`), "Run");
  await says(page, "Finished");
  await controlsOf(page, long).waitFor();
  await page.emulateMedia({ media: "print" });
  const isCut = (elements) => elements.filter((it) => it.scrollWidth > it.clientWidth + 1 && it.clientWidth > 0).map((it) => it.outerHTML);
  assert.deepEqual(await page.locator("main :is(pre, pre > *, .play-editor)").evaluateAll(isCut), []);
});

test("links have a contrast of 4.5 in every theme", async (t) => {
  const page = await open(t, "manual/index.html");
  const luminance = (colour) => {
    const linear = colour.match(/[\d.]+/g).map((it) => (it <= 10 ? it / 3294 : ((it / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05;
  };
  for (const theme of ["light", "rust", "coal", "navy", "ayu"]) {
    const colours = await page.locator("main p a").first().evaluate((link, theme) => {
      document.documentElement.className = `js ${theme}`;
      return [getComputedStyle(link).color, getComputedStyle(document.documentElement).backgroundColor];
    }, theme);
    const [one, other] = colours.map(luminance);
    assert(Math.max(one / other, other / one) >= 4.5, `${theme}: ${colours}`);
  }
});

test("the first Tab offers a way past the contents", async (t) => {
  const page = await open(t, "manual/tutorial/first-program.html");
  await page.keyboard.press("Tab");
  await assertOnScreen(page, page.locator("a:focus", { hasText: "Skip to the text" }));
  await page.keyboard.press("Enter");
  for (let presses = 0; (await focused(page)) !== "Run"; presses++) {
    assert(presses < 5);
    await page.keyboard.press("Tab");
  }
});

test("on a phone the contents go when a heading is chosen, or the text is touched", async (t) => {
  const page = await open(t, "manual/tutorial/first-program.html", PHONE);
  for (const choose of [() => page.locator("#mdbook-sidebar a", { hasText: "Mistakes" }).tap(), () => page.touchscreen.tap(350, 300)]) {
    await page.locator("#mdbook-sidebar-toggle").tap();
    await page.locator("#mdbook-sidebar .active").hover();
    await choose();
    await page.locator("#mdbook-sidebar").waitFor({ state: "hidden" });
  }
});

test("a game that is stopped says so, and offers no move", async (t) => {
  const page = await open(t, GAME);
  await press(page, "Cell 1: free");
  await page.getByRole("button", { name: "Cell 5: O" }).waitFor();
  await page.locator("button:enabled", { hasText: "Stop" }).click();
  await page.getByText("The program has ended").waitFor();
  assert.equal(await page.getByRole("button", { name: "Cell" }).count(), 0);
});
