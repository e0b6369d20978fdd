// A class, from its download through the marking page, a resubmission and a mended test, to the upload.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { press } from "./reader.js";
import { binary, open, scratch, write } from "./support.js";

const SHEET = "marks/adjustments.csv";
const read = (name) => fs.readFileSync(path.join(scratch, name), "utf8");

const manifest = (input) => `format = 2
title = "Doubling"
document = "double.md"
test = [
  { name = "small", points = 3, input = "3", expected = "6" },
  { name = "large", points = 4, hidden = true, input = "${input}", expected = "${2 * input}" },
  { name = "Cost", points = 3, manual = true },
]`;

const document = (definition, answer = "") => `# Doubling

    %+ Expect twice: Integer -> Integer.
    %+ ${definition}
    %+ Execute Extract [$(?n)] from bxStdin. Writeln[$(twice n)]. %Execute

**Cost.** How long does it take?

${answer}
`;

const handIn = (name, body, answer) => write(`${name}_double.md`, document(`Define twice(?n) = ${body}.`, answer));

/** Gives what it says to the instructor. */
function grade(...args) {
  const { status, stderr } = spawnSync(binary, ["grade", "ex", "--out", "marks", ...args], { cwd: scratch, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return stderr;
}

function upload() {
  grade("--roster", "roster.csv");
  return [...read("marks/upload.csv").matchAll(/,(10\d),A,(.*)/g)].map(([, id, mark]) => `${id} ${mark}`);
}

/** Waits until a student's score in the page is `score`, which it is only once the sheet has what was typed. */
const scoreIs = (page, stem, score) => page.locator(`#standing-${stem} b`, { hasText: new RegExp(`^${score} / 10$`) }).waitFor();

test("a class is marked in the page, beside a spreadsheet and a regrade", async (t) => {
  write("ex/exercise.toml", manifest(500));
  write("ex/double.md", document("%% BEGIN SOLUTION\n    %+ Define twice(?n) = n + n.\n    %+ %% END SOLUTION"));
  write("roster.csv", "Student,ID,Section,Doubling (7)\nPoints Possible,,,10\nAda,101,A,\nBo,102,A,\nCy,103,A,\n");
  handIn("first/ada_101_9001", "2 * n", "∞");
  handIn("first/bo_102_9002", "If n < 100 then 2 * n else 0 %If", "One step,\n<script>alert(1)</script>");
  handIn("first/cy_103_9003", "true");
  grade("first");
  assert.deepEqual(upload(), []);

  const server = spawn(binary, ["mark", "ex", "marks"], { cwd: scratch, stdio: "pipe" });
  t.after(() => server.kill());
  const page = await open(t, String(await once(server.stdout, "data")).match(/http:\S+/)[0]);
  const inSpreadsheet = read(SHEET);

  // The one in doubt comes first.
  await page.keyboard.press("j");
  await page.getByRole("heading", { name: "cy (103)" }).waitFor();
  assert.match(await page.locator(".faulty").textContent(), /= true/);
  await page.keyboard.press("s");
  await page.keyboard.press("c");
  await page.keyboard.type("See me.");
  await page.keyboard.press("Control+Enter");
  await page.getByRole("heading", { name: "ada (101)" }).waitFor();

  await page.getByRole("link", { name: "Cost" }).click();
  assert.deepEqual(await page.locator(".card > blockquote").allTextContents(), ["∞", "One step,\n<script>alert(1)</script>"]);
  await page.keyboard.press("j");
  for (const points of ["0", "3", "9"]) {
    await page.keyboard.type(points);
    await page.keyboard.press("Enter");
  }
  await page.getByText("is not from 0 to 3").waitFor();
  await page.getByLabel("Points for Cost").last().fill("1,5");
  const again = page.getByLabel("Use a comment again").last();
  await again.focus();
  await again.selectOption("See me.");
  await scoreIs(page, "bo_102", 4.5);
  await scoreIs(page, "ada_101", 10);
  await page.getByRole("link", { name: "← Doubling" }).click();
  await page.getByRole("link", { name: "Cost" }).click();
  await page.waitForLoadState();

  // The spreadsheet has seen none of that, and its change to a cell is not replaced unasked.
  write(SHEET, inSpreadsheet.replace("ada,101,,,,", "ada,101,,,-1,Untidy."));
  await page.getByLabel("Comment", { exact: true }).nth(1).fill("Neat.");
  await press(page, "Keep that");
  assert.equal(await page.getByLabel("Comment", { exact: true }).nth(1).inputValue(), "Untidy.");
  assert.deepEqual(upload(), ["101 9", "102 4.5", "103 0"]);

  handIn("second/cy_103_9004", "n + n", "Constant.");
  assert.match(grade("second"), /cy \(103\): 0 → 7, with new work/);
  assert.deepEqual(upload(), ["101 9", "102 4.5"]);
  await page.getByRole("link", { name: "cy (103)" }).click();
  await page.getByText("has since been replaced").waitFor();
  assert.equal(await page.getByLabel("Seen").isChecked(), false);

  // The points are typed while the mended test is being run.
  write("ex/exercise.toml", manifest(50));
  const regrade = spawn(binary, ["grade", "ex", "--out", "marks"], { cwd: scratch, stdio: "ignore" });
  const regraded = once(regrade, "exit");
  await page.getByLabel("Points for Cost").fill("2");
  await page.keyboard.press("Tab");
  await scoreIs(page, "cy_103", 9);
  assert.deepEqual(await regraded, [0, null]);
  await page.getByRole("link", { name: "← Doubling" }).click();
  await page.getByText('4.5 → 8.5 ("large" 0 → 4)').waitFor();

  assert.deepEqual(upload(), ["101 9", "102 8.5", "103 9"]);
  await page.reload();
  assert(fs.existsSync(path.join(scratch, "marks/upload.zip")));
  assert.match(read("marks/feedback/bo_102.txt"), /Comment: See me\./);

  const phone = await open(t, "marks/summary.html", { viewport: { width: 360, height: 700 } });
  assert(await phone.locator("#students").evaluate((table) => table.scrollWidth <= table.clientWidth));
  assert.equal(await phone.locator("input, script").count(), 0);
});
