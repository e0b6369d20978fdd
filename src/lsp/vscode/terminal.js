// Runs astarte in a terminal, where it can read the keyboard and its output stays. No shell takes part.
import * as vscode from "vscode";

/** @type {{ execution: Thenable<vscode.TaskExecution>, ended: Promise<unknown> } | undefined} */
let latest;

/**
 * Ends the run before, if that still goes on.
 *
 * @param {string} command
 * @param {string[]} args
 * @param {string} folder
 * @returns {Promise<number | undefined>} The exit status, or undefined if the run was ended from outside.
 */
export async function runInTerminal(command, args, folder) {
  // A task takes `${...}` for a variable, and has no way to quote it.
  const unfit = [command, folder, ...args].find((text) => /\$\{.*\}/.test(text));
  if (unfit) {
    throw new Error(`VS Code cannot run anything with "\${" in its path. Rename ${unfit}.`);
  }
  const process = new vscode.ProcessExecution(command, args, { cwd: folder });
  const task = new vscode.Task({ type: "process" }, vscode.TaskScope.Workspace, args[0], "astarte", process);
  task.presentationOptions = { focus: true, clear: true, echo: false, showReuseMessage: false };

  while (latest) {
    (await latest.execution).terminate();
    await latest?.ended;
  }
  const execution = vscode.tasks.executeTask(task);
  const ended = statusOf(execution).finally(() => (latest = undefined));
  latest = { execution, ended };
  return ended;
}

/**
 * @param {Thenable<vscode.TaskExecution>} execution
 * @returns {Promise<number | undefined>}
 */
function statusOf(execution) {
  /** @type {vscode.Disposable[]} */
  const listeners = [];
  /** @type {number | undefined} */
  let status;
  const isOurs = (/** @type {vscode.TaskEndEvent} */ event) => event.execution.task.source === "astarte";
  return new Promise((resolve, reject) => {
    vscode.tasks.onDidEndTaskProcess((event) => isOurs(event) && (status = event.exitCode), null, listeners);
    vscode.tasks.onDidEndTask((event) => isOurs(event) && resolve(status), null, listeners);
    execution.then(undefined, reject);
  }).finally(() => vscode.Disposable.from(...listeners).dispose());
}
