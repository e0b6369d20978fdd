// The ways in which threads ended, and the one that the reader has picked.
import { data, endingOf, endings, nodes, stepAt, stops, texts } from "./data.js";
import { inDigits } from "../numbers.js";
import { byId, element, sentenceElements, shortened } from "./dom.js";

/** @typedef {import("./data.js").Ending} Ending */

const MOST_SAMPLES = 5;
const LONGEST_SAMPLE = 120;

/** @type {Ending | undefined} */
let picked;

export const pickedEnding = () => picked;

/** Marks the nodes that have this ending, or lead to it. @param {Ending | undefined} ending */
export function pick(ending) {
  picked = ending;
  for (const node of nodes) {
    node.picked = ending ? (node.endings.get(ending) ?? 0) : 0;
    node.isPicked = node.picked > 0 && node.kind !== "rest";
    node.firstPicked = node.picked > 0 ? node : undefined;
  }
  for (const { parent, picked: threads, firstPicked } of nodes.toReversed()) {
    if (parent && threads > 0) {
      parent.picked += threads;
      parent.firstPicked = firstPicked;
    }
  }
}

/** Words and code by turns. @param {Ending} ending */
export function wordsOf({ how, place: { excerpt } }) {
  /** @type {Record<string, string[]>} */
  const words = {
    failed: ["failed at ", excerpt],
    printed: ["printed, then failed at ", excerpt],
    collected: ["collected by ", excerpt],
    finished: ["reached the end"],
    finishedWithNoChoice: ["reached the end, outside any choice"],
    madeValue: ["made ", excerpt],
  };
  return words[how];
}

/** What the thread that ends at this step gave, or else what it printed since it last set out. @param {number} stop */
function sampleAt(stop) {
  const { kind, node, details, outputLength } = stepAt(stop);
  if (kind === "succeed" && details[1]) {
    return texts[details[1]];
  }
  const start = node.stops.findLast((it) => it < stop && ["start", "choose", "resume"].includes(stepAt(it).kind));
  const output = data.output.slice(stepAt(start ?? stop).outputLength, outputLength);
  return output.trim().replaceAll(/\s*\n/g, " \u21B5 ");
}

/** Lists them, each with what its first few threads came to. @param {(ending: Ending) => void} choose */
export function listEndings(choose) {
  /** @type {Map<Ending | undefined, number[]>} */
  const stopsByEnding = new Map(endings.map((ending) => [ending, []]));
  stops.forEach((_, stop) => stopsByEnding.get(endingOf(stepAt(stop)))?.push(stop));
  const rows = endings.map((ending) => {
    const input = Object.assign(element("input", ""), { type: "radio", name: "ending", checked: ending === picked });
    input.onchange = () => choose(ending);
    const first = ending.how === "failed" ? [] : (stopsByEnding.get(ending) ?? []).slice(0, MOST_SAMPLES);
    const samples = first.map(sampleAt).filter(Boolean);
    const sample = [...samples, ...(samples.length < ending.threads ? ["\u2026"] : [])].join("  |  ");
    return element(
      "label",
      "ending",
      input,
      element("b", "", inDigits(ending.threads)),
      element("span", "how", ...sentenceElements(wordsOf(ending), (code) => element("code", "", code))),
      element("small", "plain", `line ${data.lines[ending.place.line][1]}`),
      ...(samples.length > 0 ? [element("samp", "", shortened(sample, LONGEST_SAMPLE))] : []),
    );
  });
  byId("endings").replaceChildren(...rows);
  byId("endings-section").hidden = rows.length === 0;
}
