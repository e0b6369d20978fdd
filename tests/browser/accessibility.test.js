// axe-core finds nothing serious in a handout or a chapter, in any of their states.
import assert from "node:assert/strict";
import { test } from "node:test";

import axe from "axe-core";

import { assign } from "./exercises.js";
import { edit, press, says } from "./reader.js";
import { astarte, open } from "./support.js";

astarte("book", "build", "--out", "manual");
const handouts = ["nqueens", "sums"].map(assign);

async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ iframes: false, preload: false }));
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  const found = serious.map(({ id, nodes }) => `${id}, ${nodes.length} times: ${nodes[0].html.slice(0, 100)}`);
  assert.deepEqual(found, []);
}

const SCREENS = { "light desktop": {}, "dark phone": { colorScheme: "dark", viewport: { width: 360, height: 700 } } };

for (const [screen, options] of Object.entries(SCREENS)) {
  for (const handout of handouts) {
    test(`${handout}, on a ${screen}`, async (t) => {
      const page = await open(t, handout, options);
      await assertAccessible(page);
      await press(page, "Check");
      await says(page, "Score");
      await press(page, "Reference");
      await page.getByText("needs no Import").click();
      await assertAccessible(page);

      await press(page, "Close");
      await page.getByRole("textbox", { name: "Code" }).first().fill("Let a = revers [] + ");
      await page.keyboard.type("ma");
      await page.getByRole("listbox").waitFor();
      await page.locator(".play-error .message").waitFor();
      await assertAccessible(page);
    });
  }

  test(`a chapter, on a ${screen}`, async (t) => {
    const page = await open(t, "manual/tutorial/each.html", options);
    await assertAccessible(page);
    await press(await edit(page, "{even? x}", "%Execute Example 1 == 2. Example true. Execute Let x = 1."), "Run");
    await says(page, "did not hold");
    await page.locator("#mdbook-search-toggle").click();
    await page.getByRole("searchbox").fill("each");
    await page.locator("#mdbook-searchresults a").first().waitFor();
    await assertAccessible(page);
  });
}

test("wide tables and code, on a phone", async (t) => {
  await assertAccessible(await open(t, "manual/reference/commands.html", SCREENS["dark phone"]));
});

test("the contents, in every theme", async (t) => {
  const page = await open(t, "manual/tutorial/types.html");
  for (const theme of ["rust", "coal", "navy", "ayu"]) {
    await page.evaluate((theme) => localStorage.setItem("mdbook-theme", theme), theme);
    await page.reload();
    await assertAccessible(page);
  }
});
