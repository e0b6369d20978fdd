import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { press, says } from "./reader.js";
import { astarte, open, write } from "./support.js";

test("a chunk leads to its definition and back", async (t) => {
  astarte("weave", fileURLToPath(new URL("../../examples/jugs/jugs.ast.md", import.meta.url)), "-o", "jugs.html");
  const page = await open(t, "jugs.html");
  await page.locator(".listing a", { hasText: "<<read the puzzle>>" }).click();
  assert.equal(await page.locator(":target").textContent(), "<<read the puzzle>>=");
  await page.locator(":target + .chunk-link").click();
  assert.equal(await page.locator(":target").textContent(), "<<read the puzzle>>");
});

test("a woven game is played from disk, and a static page shows its first board", async (t) => {
  const game = fileURLToPath(new URL("../../examples/tictactoe/tictactoe.ast.md", import.meta.url));
  astarte("weave", game, "-o", "game.html");
  const page = await open(t, "game.html");
  await press(page, "Cell 1: free");
  await page.getByRole("button", { name: "Cell 5: O" }).waitFor();
  await says(page, "Waiting for input");

  astarte("weave", game, "--static", "-o", "static.html");
  const recorded = await open(t, "static.html");
  await recorded.frameLocator(".output-frame iframe").getByText("Your move.").waitFor();
  assert.equal(await recorded.getByRole("button").count(), 0);
});

test("a script in a string shows as text, though the source would run it", async (t) => {
  write("raw.html", '<pre>\n%+ Let s = "<script>alert(1)</script>".\n</pre>');
  astarte("weave", "raw.html", "-o", "woven.html");
  const page = await open(t, "woven.html");
  assert.equal(await page.locator(".string").innerText(), '"<script>alert(1)</script>"');
});
