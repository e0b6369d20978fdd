// What can be done with the program in the editor.
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";

import * as vscode from "vscode";

import { isProgram } from "./documents.js";
import { foldersAbove, isFile, locate, offerHelp } from "./locate.js";
import { runInTerminal } from "./terminal.js";

/** @type {Record<string, (astarte: string, file: string) => Promise<unknown>>} */
const ACTIONS = {
  "astarte.run": (astarte, file) => runOn(astarte, ["run"], file),
  "astarte.test": (astarte, file) => runOn(astarte, ["test"], file),
  "astarte.checkExercise": checkExercise,
  "astarte.showSearch": showSearch,
};

/** @param {() => void} onFound Called when there turns out to be an astarte. */
export function registerCommands(onFound) {
  const register = (/** @type {string} */ id) =>
    vscode.commands.registerCommand(id, async (/** @type {unknown} */ clicked) => {
      try {
        const program = await savedProgram(clicked);
        const found = locate(program);
        if ("trouble" in found) {
          offerHelp(found.trouble);
          return;
        }
        onFound();
        await ACTIONS[id](found.command, program.fsPath);
      } catch (error) {
        vscode.window.showErrorMessage(error instanceof Error ? error.message : String(error));
      }
    });
  return vscode.Disposable.from(...Object.keys(ACTIONS).map(register));
}

/** @param {unknown} clicked The document, if the command came from its title bar. */
async function savedProgram(clicked) {
  // The focus may be in the search's page or the Output panel, with the program in sight.
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const shown = editors.map((editor) => editor?.document.uri).find((uri) => uri && uri.scheme !== "output");
  const program = clicked instanceof vscode.Uri ? clicked : shown;
  if (program?.scheme !== "file" || !isProgram(program)) {
    throw new Error("Open a program first: a file whose name ends in .ast, .ast.md or .ast.html.");
  }
  if (!vscode.workspace.isTrusted) {
    throw new Error("Programs are run only in a folder that you trust. See Workspaces: Manage Workspace Trust.");
  }
  for (const document of vscode.workspace.textDocuments.filter((it) => it.isDirty && isProgram(it.uri))) {
    if (!(await document.save()) && document.isDirty) {
      throw new Error(`${path.basename(document.fileName)} could not be saved, so nothing was run.`);
    }
  }
  return program;
}

/**
 * @param {string} astarte
 * @param {string[]} args
 * @param {string} file
 * @param {string} folder Where to run.
 */
function runOn(astarte, args, file, folder = path.dirname(file)) {
  const name = path.relative(folder, file);
  return runInTerminal(astarte, [...args, name.startsWith("-") ? `.${path.sep}${name}` : name], folder);
}

/**
 * @param {string} astarte
 * @param {string} file
 */
async function checkExercise(astarte, file) {
  const handout = foldersAbove(file).find((folder) => isFile(path.join(folder, "exercise.toml")));
  if (!handout) {
    throw new Error(`${path.basename(file)} is in no exercise. Keep it in the handout's folder, with exercise.toml.`);
  }
  if ((await runOn(astarte, ["grade", "."], file, handout)) === 0) {
    // The score comes first.
    await vscode.commands.executeCommand("workbench.action.terminal.scrollToTop");
  }
}

/**
 * @param {string} astarte
 * @param {string} file
 */
async function showSearch(astarte, file) {
  const name = path.basename(file);
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), "astarte-search-"));
  try {
    const page = path.join(folder, "search.html");
    const title = `Recording the search of ${name}. If it reads input, type that in the terminal.`;
    const status = await vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () =>
      runOn(astarte, ["tree", "--output", page], file),
    );
    if (status === 0) {
      await showPage(`Search: ${name}`, await fs.readFile(page, "utf8"));
    } else if (status !== undefined) {
      const why = status === 2 ? "it has an error, which the terminal shows" : "its run was stopped";
      throw new Error(`The search of ${name} cannot be shown: ${why}.`);
    }
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}

/**
 * @param {string} title
 * @param {string} page
 */
async function showPage(title, page) {
  // The terminal has done its part, and the page needs the room.
  await vscode.commands.executeCommand("workbench.action.closePanel");
  const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] };
  const panel = vscode.window.createWebviewPanel("astarte.search", title, vscode.ViewColumn.Active, options);
  // This undoes the editor's own look for code, and yields to the page's.
  panel.webview.html = page.replace("</head>", "<style>@layer { code { all: revert } }</style></head>");
}
