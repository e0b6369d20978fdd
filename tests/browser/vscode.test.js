// The extension in a real VS Code, as a student meets it. The tests share one editor, and run in order.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, afterEach, test } from "node:test";

import { buildCommand } from "./tools.js";
import { eventually, GLANCE, startEditor } from "./vscode.js";

const AWKWARD = `-it's "$(touch x)" é.ast`;

const COINS = `# Coins

\`\`\`
%+ Import "../course/purse".
%+ Define pay(?sum) =   %% a "fork
%+   Let coin = each coins.
%+   {coin <= sum}
%+   If coin == sum then [coin] else coin :: pay(sum - coin) %If
%+ %Define
\`\`\`

    %+ Example pay 3 = [1, 1, 1].

> - %+ Example 'a' < 'b'.

<pre>%+ Execute
%+   Write["Sum? "]. Extract [$(?sum)] from bxStdin.
%+   Writeln[$(length [: pay sum :]), " ways"].
%+ %Execute</pre>

## Let it be
`;

const PAGE = `<h1>Let it be</h1>
<pre>%+ Let a = x<y and 1 &lt; 2.
%+ Let b = "<!-- </pre>
%+ <b>Let</b> c = &quot;Let&quot;.</pre>
<p>Let it be</p>
`;

const FILES = {
  ".vscode/settings.json": "",
  "coins.ast.md": COINS,
  "page.ast.html": PAGE,
  "plain.ast": "Let a = 1.\nLet b = 2.\nLet c = 3.\n",
  "enter.ast.md": "",
  "notes.md": "",
  "broken.ast": "Execute oops %Execute\n",
  "${HOME}.ast": "",
  [AWKWARD]: 'Execute Writeln["first"]. %Execute\n',
  "../course/purse.ast": "Let coins = [1, 2, five].\n",
};

const binary = buildCommand();
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "astarte-vscode-")));
const work = (name = "") => path.join(scratch, "my work", name);
const read = (name) => fs.readFileSync(work(name), "utf8");
for (const [name, text] of Object.entries(FILES)) {
  fs.mkdirSync(path.dirname(work(name)), { recursive: true });
  fs.writeFileSync(work(name), text);
}
fs.symlinkSync(binary, work("astarte"));
fs.writeFileSync(work(".vscode/settings.json"), JSON.stringify({ "astarte.path": work("astarte") }));
execFileSync(binary, ["new", "week1", "--exercise"], { cwd: scratch, stdio: "pipe" });
execFileSync(binary, ["assign", "week1", "--out", "release"], { cwd: scratch, stdio: "pipe" });

const editor = await startEditor(path.join(scratch, "home"), work());
const { page } = editor;
after(async () => {
  await editor.close();
  fs.rmSync(scratch, { recursive: true, maxRetries: 5 });
});
afterEach((context) => editor.screenshot(context.name.split(":")[0]));

async function replaceText(text) {
  await editor.press("Control+a", "Delete");
  await page.evaluate((pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
  await editor.shows(text);
}

test("untrusted: the folder cannot choose the command, and the student is told why there is none", async () => {
  await editor.open("plain.ast");
  await editor.notifies("One in this folder is used only if you trust the folder");
  await editor.command("Astarte: Run");
  await editor.notifies("Programs are run only in a folder that you trust");
});

test("colours: marked lines have them with no server, in a document that keeps its language", async () => {
  const keyword = "rgb(175, 0, 219)";
  const languages = { "plain.ast": "Astarte", "page.ast.html": "HTML", "coins.ast.md": "Markdown" };
  for (const [name, language] of Object.entries(languages)) {
    await editor.open(name);
    await page.locator('[id="status.editor.mode"]').getByText(language).waitFor();
    await eventually(async () => assert((await editor.colouredLines()).flat().some((it) => it.colour === keyword)));
    await editor.screenshot(name);
  }
});

test("enter: marks follow however fast the keys come, and only in a program", async () => {
  await editor.open("notes.md");
  await page.keyboard.type("%+ a\nb");
  await editor.open("enter.ast.md");
  await page.keyboard.type("prose\n> %+   a\nb\n\nc");
  await editor.shows("prose\n> %+   a\n> %+   b\n> %+   \n> %+   c");

  await replaceText("  %+ ab\nprose\n- %+ cd");
  await editor.goTo(1, 7);
  await editor.press("Enter");
  await editor.shows("  %+ a\n  %+ b\nprose\n- %+ cd");
  await editor.press("Control+z");
  await editor.shows("  %+ ab\nprose\n- %+ cd");
  await editor.press("Control+a", "Shift+Alt+i", "Enter");
  await page.keyboard.type("x");
  await editor.shows("  %+ ab\n  %+ x\nprose\nx\n- %+ cd\n  %+ x");

  await editor.press("Escape");
  await replaceText("%+ Let a = 1.");
  await editor.press("Control+s");
  await eventually(() => assert.equal(read("enter.ast.md"), "%+ Let a = 1.\n"));
  await editor.press("ArrowDown", "y", "Home", "ArrowUp", "Enter");
  await editor.shows("\n%+ Let a = 1.\ny");
  await editor.command("View: Revert and Close Editor");
  await editor.open("notes.md");
  await editor.shows("%+ a\nb");
  await editor.command("View: Revert and Close Editor");
});

test("server: once trusted, the astarte in the folder serves, and sees an import mended elsewhere", async () => {
  await editor.command("View: Close All Editors");
  await page.locator('[id="status.workspaceTrust"]').click();
  await page.locator(".workspace-trust-editor").getByRole("button", { name: /^Trust\b/ }).first().click();
  await page.locator('[id="status.workspaceTrust"]').waitFor({ state: "hidden" });
  await page.locator(".monaco-modal-editor-block .codicon-close").first().click();
  await editor.open("coins.ast.md");
  await editor.hasErrors(2);
  // The editor does not say when its watcher is ready, so the file is written until a change is seen.
  await eventually(async () => {
    fs.writeFileSync(work("../course/purse.ast"), "Let coins = [1, 2, 5].\n");
    await page.locator('[id="status.problems"][aria-label^="No Problems"]').waitFor(GLANCE);
  });
});

test("suggestions: Enter takes the one that is offered", async () => {
  await editor.open("enter.ast.md");
  await replaceText("%+ Let a = revers");
  await editor.press("Control+Space");
  await page.locator(".suggest-widget .focused").getByText("reverse").first().waitFor();
  await editor.press("Enter");
  await editor.shows("%+ Let a = reverse");
  await editor.command("View: Revert and Close Editor");
});

test("rename: it reaches a file that is not open, and says why it refuses", async () => {
  const rename = async (name) => {
    await editor.goTo(6, 23);
    await editor.press("F2");
    await page.locator(".rename-box input:focus").fill(name);
    await editor.press("Enter");
  };
  await editor.open("coins.ast.md");
  await rename("sum");
  await editor.notifies("that name is taken");
  await rename("values");
  await eventually(() => assert.equal(read("../course/purse.ast"), "Let values = [1, 2, 5].\n"));
  await editor.shows(COINS.replace("each coins", "each values"));
});

test("run: the program reads the keyboard, and its output stays", async () => {
  await editor.command("Notifications: Clear All Notifications");
  await editor.command("Astarte: Test the Examples");
  await editor.prints("2 passed");
  await editor.command("Astarte: Run");
  await editor.prints("Sum?");
  await page.keyboard.type("5\n");
  await editor.prints("9 ways");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.locator(".monaco-workbench.vs-dark").waitFor();
  await editor.prints("9 ways");
});

test("names: a file is saved first, and its name is only a name", async () => {
  await editor.command("Astarte: Run");
  await editor.prints(/^Sum\?\s*$/);
  await editor.open(AWKWARD);
  await replaceText('Execute Writeln["second"]. %Execute');
  await editor.command("Astarte: Run");
  await editor.prints("second");
  assert(!fs.existsSync(work("x")));
  await editor.open("${HOME}.ast");
  await editor.command("Astarte: Run");
  await editor.notifies("Rename ${HOME}.ast");
});

test("exercise: the handout's public tests are run", async () => {
  await editor.command("Astarte: Check the Exercise");
  await editor.notifies("is in no exercise");
  fs.cpSync(path.join(scratch, "release/handout"), work(), { recursive: true });
  await editor.open("week1.ast.md");
  await editor.command("Astarte: Check the Exercise");
  await editor.prints("Score: 0");
});

test("search: its page opens in the editor, or the student is told why not", async () => {
  await editor.open("broken.ast");
  await editor.command("Astarte: Show the Search");
  await editor.notifies("cannot be shown: it has an error");
  await editor.prints("oops");
  await editor.command("Notifications: Clear All Notifications");
  await editor.open("coins.ast.md");
  await editor.command("Astarte: Show the Search");
  await editor.prints("Sum?");
  await page.keyboard.type("3\n");
  const search = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await search.locator("#summary").getByText("The run finished").waitFor();
});
