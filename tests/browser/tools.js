// The programs that the tests need.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Builds the command, and gives its path.
 *
 * @param {string[]} flags For cargo.
 */
export function buildCommand(...flags) {
  const args = ["build", "--quiet", "--bin", "astarte", "--message-format=json", ...flags];
  return execFileSync("cargo", args, { cwd: root, encoding: "utf8", maxBuffer: Infinity })
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).executable)
    .findLast(Boolean);
}

/** @param {string[]} args */
export function launchChromium(...args) {
  return chromium.launch({
    args,
    executablePath: onPath("chromium", "chromium-browser", "google-chrome", "chrome.exe"),
    chromiumSandbox: process.getuid?.() !== 0,
  });
}

/** @param {string[]} names What a browser may be called. */
export function onPath(...names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(fs.existsSync);
  assert(found, `these tests need ${names[0]} on the PATH`);
  return found;
}
