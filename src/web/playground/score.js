// Shows the verdicts on a program's examples, and on an exercise's public tests with the score that they come to.
import { counted } from "../numbers.js";
import { make } from "../dom.js";
import { messageBox, wrapped } from "./message.js";

/**
 * @typedef {object} Test
 * @property {string} name
 * @property {string | null} hint
 * @property {number} points
 * @property {object | null} judged Nothing if a person gives its points.
 */

/** @typedef {{test: Test, verdict: string, explanation: string}} Result */
/** @typedef {{place: string, code: string, message: import("./message.js").Message | null}} Example No message if it held. */

// A verdict is the judge's, or one of these.
export const MANUAL = "Manual";
export const WAIVED = "Waived";

/** @type {Record<string, {word: string, note?: string}>} */
const WORDING = {
  Passed: { word: "Passed" },
  NotGraded: { word: "Not graded" },
  [MANUAL]: { word: "By hand", note: "Your instructor marks this. Until then it counts as 0." },
  [WAIVED]: {
    word: "Waived",
    note: "Your program passes the public tests of its output. This stays waived only if it passes any hidden ones too.",
  },
};

/** @param {Result[]} results */
export function summary(results) {
  const count = (/** @type {string} */ wanted) => results.filter(({ verdict }) => verdict === wanted).length;
  const waived = count(WAIVED) > 0 ? `, and ${count(WAIVED)} waived` : "";
  const passed = `${count("Passed")} of ${counted(results.length - count(MANUAL), "public test")} passed${waived}.`;
  return count("NotGraded") > 0 ? passed : `${passed} Score: ${points(results.filter(earnsPoints))} / ${points(results)}.`;
}

/** @param {Result[]} results */
export function rows(results) {
  // Later failures often follow from the first.
  const firstExplained = results.find((result) => hasFailed(result) && result.explanation);
  return results.map((result) => row(result, result === firstExplained));
}

/**
 * @param {Result} result
 * @param {boolean} open
 */
function row(result, open) {
  const { test, verdict, explanation } = result;
  const { word, note } = WORDING[verdict] ?? { word: "Failed" };
  const score = make("span", { className: "score" }, `${earnsPoints(result) ? test.points : 0} / ${test.points}`);
  const heading = [make("b", {}, word), " ", test.name, " ", score];
  if (verdict === "Passed") {
    return make("div", { className: "test passed" }, ...heading);
  }
  const why = explanation ? wrapped(explanation) : make("p", {}, "It needs code that does not compile.");
  const hint = test.hint && verdict !== WAIVED ? make("p", {}, `Hint: ${test.hint}`) : "";
  const className = hasFailed(result) ? "test failed" : "test";
  return make("details", { className, open }, make("summary", {}, ...heading), note ? make("p", {}, note) : why, hint);
}

/**
 * @param {Example} example
 * @param {boolean} open
 * @param {import("./message.js").Remedies} remedies
 */
export function exampleRow({ place, code, message }, open, remedies) {
  const heading = [make("span", { className: "score" }, place), " ", make("b", {}, message ? "Did not hold" : "Held"), " ", make("code", {}, code)];
  return message
    ? make("details", { className: "example failed", open }, make("summary", {}, ...heading), messageBox(message, remedies))
    : make("div", { className: "example passed" }, ...heading);
}

/** @param {Result} result */
function earnsPoints({ verdict }) {
  return verdict === "Passed" || verdict === WAIVED;
}

/** @param {Result} result */
function hasFailed(result) {
  return !earnsPoints(result) && result.verdict !== MANUAL;
}

/**
 * Their sum, without the dust that tenths leave in binary.
 *
 * @param {Result[]} results
 */
function points(results) {
  return Math.round(results.reduce((sum, { test }) => sum + test.points, 0) * 1e6) / 1e6;
}
