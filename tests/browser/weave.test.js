import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { astarte, open, write } from "./support.js";

test("a chunk leads to its definition and back", async (t) => {
  astarte("weave", fileURLToPath(new URL("../../examples/jugs/jugs.ast.md", import.meta.url)), "-o", "jugs.html");
  const page = await open(t, "jugs.html");
  await page.locator(".listing a", { hasText: "<<read the puzzle>>" }).click();
  assert.equal(await page.locator(":target").textContent(), "<<read the puzzle>>=");
  await page.locator(":target + .chunk-link").click();
  assert.equal(await page.locator(":target").textContent(), "<<read the puzzle>>");
});

test("a script in a string shows as text, though the source would run it", async (t) => {
  write("raw.html", '<pre>\n%+ Let s = "<script>alert(1)</script>".\n</pre>');
  astarte("weave", "raw.html", "-o", "woven.html");
  const page = await open(t, "woven.html");
  assert.equal(await page.locator(".string").innerText(), '"<script>alert(1)</script>"');
});
