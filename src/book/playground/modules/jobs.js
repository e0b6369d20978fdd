// The things that a page does with a program. Each ends with a sentence on how it went.
import { counted } from "./dom.js";

/**
 * @typedef {object} Job
 * @property {import("./engine.js").Engine} engine
 * @property {AbortSignal} signal
 * @property {import("./console.js").Console} console
 * @property {{listings: string[], imports: Record<string, string>}} program
 * @property {string[]} arguments
 * @property {(messages: import("./console.js").Message[]) => void} report
 * @property {(status: string) => void} say
 */

/**
 * @typedef {object} Exercise
 * @property {{name: string, hint: string | null, judged: object}[]} tests
 * @property {object | null} checker
 * @property {string[]} forbid
 * @property {string[] | null} unsolved The listings without their solutions, if the page shows those.
 */

/** Tells the runs of this page from those of others that use the same server. */
const PAGE = crypto.getRandomValues(new Uint32Array(4)).join("-");
let runs = 0;

/**
 * @param {Job} job
 * @param {string[]} queued Input to give before the reader is asked for any.
 */
export function run(job, queued) {
  const { engine, signal, console, say } = job;
  return compiled(job, async (run) => {
    /** @type {string | null} */
    let input = "";
    for (;;) {
      say("Running…");
      const slice = await engine.ask({ resume: { run, input: input ?? "", ends_input: input === null } }, signal);
      input = "";
      console.print(slice.output);
      if (slice.state === "paused") {
        continue;
      }
      await console.draw();
      if (slice.state === "finished") {
        const held = slice.examples_held;
        return held > 0 ? `Finished, and ${counted(held, "example")} held.` : "Finished.";
      } else if (slice.state === "stopped") {
        job.report(slice.message ? [slice.message] : []);
        return "It stopped with an error.";
      }
      signal.throwIfAborted();
      say("Waiting for input.");
      input = queued.shift() ?? (await console.read(signal));
    }
  });
}

/**
 * Each time that the program asks for more input, it is run again from its start.
 *
 * @param {Job} job
 */
export function seeSearch(job) {
  const { engine, signal, console, program, say } = job;
  return compiled(job, async () => {
    const tree = { program, arguments: job.arguments, input: "", ends_input: false };
    for (let shown = 0; ; ) {
      say("Searching…");
      const { page, output } = await engine.ask({ tree }, signal);
      if (page) {
        console.showSearch(page);
        return "";
      }
      console.print(output.slice(shown));
      shown = output.length;
      await console.draw();
      say("Waiting for input.");
      const input = await console.read(signal);
      tree.input += input ?? "";
      tree.ends_input = input === null;
    }
  });
}

/**
 * @param {Job} job
 * @param {Exercise} exercise
 */
export function check(job, { tests, checker, forbid }) {
  const { engine, signal, console, program, say } = job;
  return compiled(job, async () => {
    let passed = 0;
    for (const test of tests) {
      say(`Testing: ${test.name}`);
      const outcome = await engine.ask({ judge: { program, test: test.judged, checker, forbid } }, signal);
      console.mark(test, outcome);
      passed += Number(outcome.passed);
    }
    return `${passed} of ${counted(tests.length, "public test")} passed.`;
  });
}

/**
 * @param {Job} job
 * @param {(run: string) => Promise<string>} then What to do if the program compiles.
 */
async function compiled(job, then) {
  const { engine, signal, program } = job;
  const run = `${PAGE}-${runs++}`;
  job.say("Compiling…");
  try {
    const { messages, compiles } = await engine.ask({ start: { run, program, arguments: job.arguments } }, signal);
    job.report(messages);
    return compiles ? await then(run) : "It does not compile.";
  } finally {
    // If this is lost, the run is forgotten when its room is needed.
    engine.ask({ forget: { run } }).catch(() => {});
  }
}
