// What the browser tests share: the command, a scratch folder, and Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

import { buildCommand, launchChromium } from "./tools.js";

export { onPath, root } from "./tools.js";

/** The command, freshly built with its WebAssembly module, as it is for a class. */
export const binary = buildCommand("--features", "wasm");

export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "astarte-browser-"));

const browser = await launchChromium();

after(async () => {
  await browser.close();
  fs.rmSync(scratch, { recursive: true });
});

/** @param {string[]} args */
export function astarte(...args) {
  return execFileSync(binary, args, { cwd: scratch, encoding: "utf8", stdio: "pipe" });
}

/**
 * @param {string} name
 * @param {string | Buffer} content
 */
export function write(name, content) {
  fs.mkdirSync(path.dirname(path.join(scratch, name)), { recursive: true });
  fs.writeFileSync(path.join(scratch, name), content);
}

/**
 * Opens a file of the scratch folder, or the address of a server that the test started. The test
 * fails if the page has an error, opens a dialog, or asks for anything from elsewhere.
 *
 * @param {import("node:test").TestContext} test
 * @param {string} place
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function open(test, place, options) {
  const isServed = place.startsWith("http://127.0.0.1:");
  const home = isServed ? new URL("/", place).href : `${pathToFileURL(scratch)}/`;
  const context = await browser.newContext(options);
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("dialog", (dialog) => (troubles.push(`dialog: ${dialog.message()}`), dialog.dismiss()));
  await page.route(
    (url) => !url.href.startsWith(home) && url.protocol !== "blob:",
    (route) => (troubles.push(`request: ${route.request().url()}`), route.abort()),
  );
  test.after(async () => {
    await context.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(isServed ? place : home + place);
  return page;
}
