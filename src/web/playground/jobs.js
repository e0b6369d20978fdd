// The things that a page does with a program. Each ends with a sentence on how it went.
import { counted } from "../numbers.js";
import { reason } from "../dom.js";
import { MANUAL, WAIVED, rows, summary } from "./score.js";

/**
 * @typedef {object} Job
 * @property {import("./engine.js").Engine} engine
 * @property {AbortSignal} signal
 * @property {import("./console.js").Console} console
 * @property {{listings: string[], names: string[], imports: Record<string, string>}} program
 * @property {string[]} arguments
 * @property {(messages: import("./message.js").Message[]) => void} report
 * @property {(status: string) => void} say
 */

/**
 * @typedef {object} Exercise
 * @property {import("./score.js").Test[]} tests
 * @property {string[]} questions
 * @property {string[]} given
 * @property {object | null} checker
 * @property {string[]} forbid
 */

/** Tells the runs of this page from those of others that use the same server. */
const PAGE = crypto.getRandomValues(new Uint32Array(4)).join("-");
let runs = 0;

/** @type {[string, string]} The page of a search, in the two halves that go around its data. */
const SEARCH_PAGE = /** @type {any} */ (self).astarteSearchPage;

const NO_INPUT = { input: "", ends_input: false };

/**
 * @param {Job} job
 * @param {string[]} queued Lines of input to give before the reader is asked for any.
 */
export function run(job, queued) {
  const { engine, signal, console, say } = job;
  // A click on a drawing should be answered at once.
  return compiled(job, queued.length > 0, async (run) => {
    let given = NO_INPUT;
    /** @type {import("./score.js").Example[]} */
    const examples = [];
    for (;;) {
      say("Running…");
      const slice = await engine.ask({ resume: { run, ...given } }, signal);
      given = NO_INPUT;
      console.print(slice.output);
      if (slice.example) {
        examples.push(slice.example);
        console.addExample(slice.example);
      }
      if (slice.state === "paused") {
        continue;
      } else if (slice.state === "needs_input" && queued.length > 0) {
        console.skipDrawing();
        given = { input: `${queued.shift()}\n`, ends_input: false };
        continue;
      }
      await console.draw();
      if (slice.state === "finished") {
        return `Finished${howExamplesWent(examples, ", and", ", but")}.`;
      } else if (slice.state === "stopped") {
        job.report(slice.message ? [slice.message] : []);
        return `It stopped with an error${howExamplesWent(examples, ", but", ", and")}.`;
      }
      signal.throwIfAborted();
      say("Waiting for input.");
      given = await console.read(signal);
    }
  });
}

/**
 * The end of a sentence, which starts with the words for good news or those for bad.
 *
 * @param {import("./score.js").Example[]} examples
 * @param {string} good
 * @param {string} bad
 */
function howExamplesWent(examples, good, bad) {
  const [all, failures] = [counted(examples.length, "example"), examples.filter(({ message }) => message).length];
  return failures > 0 ? `${bad} ${failures} of ${all} did not hold` : examples.length > 0 ? `${good} ${all} held` : "";
}

/**
 * Each time that the program asks for more input, it is run again from its start.
 *
 * @param {Job} job
 */
export function seeSearch(job) {
  const { engine, signal, console, program, say } = job;
  return compiled(job, true, async () => {
    const tree = { program, arguments: job.arguments, input: "", ends_input: false };
    for (let shown = 0; ; ) {
      say("Searching…");
      const { data, output } = await engine.ask({ tree }, signal);
      if (data) {
        console.showSearch(SEARCH_PAGE.join(data));
        return "";
      }
      console.print(output.slice(shown));
      shown = output.length;
      await console.draw();
      say("Waiting for input.");
      const { input, ends_input } = await console.read(signal);
      Object.assign(tree, { input: tree.input + input, ends_input });
    }
  });
}

/**
 * Like the grader, it goes on past a mistake, to the tests that the mistake does not touch.
 *
 * @param {Job} job
 * @param {Exercise} exercise
 * @param {() => Promise<unknown> | undefined} trySaving Points are worth nothing for work that cannot be handed in.
 */
export async function check(job, { tests, checker, forbid }, trySaving) {
  const { engine, signal, console, program, say } = job;
  say("Compiling…");
  /** @type {[string | undefined, import("./message.js").Message[]]} */
  const [unsavable, messages] = await Promise.all([trySaving()?.then(() => "", reason), engine.ask({ inspect: { program, forbid } }, signal)]);
  if (unsavable) {
    return `Your work cannot be checked or saved: ${unsavable}.`;
  }
  job.report(messages);
  /** @type {import("./score.js").Result[]} */
  const results = [];
  for (const test of tests) {
    say(`Testing: ${test.name}`);
    const judge = { attempt: { program, checker, forbid }, test: test.judged };
    results.push({ test, ...(test.judged ? await engine.ask({ judge }, signal) : { verdict: MANUAL, explanation: "" }) });
    console.showVerdicts(rows(results));
  }
  /** @type {boolean[]} */
  const waivers = await engine.ask({ waive: results.map(({ test, verdict }) => [test.judged, verdict === "Passed"]) }, signal);
  const final = results.map((result, index) => (waivers[index] ? { ...result, verdict: WAIVED } : result));
  console.showVerdicts(rows(final));
  return (messages.some((message) => message.is_error) ? "It does not compile. " : "") + summary(final);
}

/**
 * @param {Job} job
 * @param {boolean} skips_examples
 * @param {(run: string) => Promise<string>} then What to do if the program compiles.
 */
async function compiled(job, skips_examples, then) {
  const { engine, signal, program } = job;
  const run = `${PAGE}-${runs++}`;
  job.say("Compiling…");
  try {
    const start = { run, program, arguments: job.arguments, skips_examples };
    const { messages, compiles } = await engine.ask({ start }, signal);
    job.report(messages);
    return compiles ? await then(run) : "It does not compile.";
  } finally {
    // If this is lost, the run is forgotten when its room is needed.
    engine.ask({ forget: { run } }).catch(() => {});
  }
}
