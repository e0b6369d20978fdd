// The program, with the counts of each fork and test beside it, and a list of those that cost most.
import { data } from "./data.js";
import { counted, inDigits } from "../numbers.js";
import { byId, element, reveal } from "./dom.js";

/** @typedef {import("./data.js").Place} Place */

const MOST_RANKED = 200;
const MOST_COUNTS_ON_A_LINE = 4;

/** @param {Place} place */
const costOf = (place) => place.choices + place.failed + place.caught + place.calls + place.recalls;

/** A place's counts in words, the one that matters most first, and their style. @param {Place} place */
function countsOf({ forks, choices, passed, failed, caught, collected, calls, recalls }) {
  const counts = [
    [
      choices,
      "back",
      `${counted(choices, "choice")}${forks && forks < choices ? ` at ${counted(forks, "fork")}` : ""}`,
    ],
    [calls + recalls, "back", `${inDigits(calls)} worked out, ${inDigits(recalls)} recalled`],
    [failed, "dead", `${inDigits(failed)} failed`],
    [caught, "plain", `${inDigits(caught)} caught`],
    [passed, "plain", `${inDigits(passed)} passed`],
    [collected, "plain", `${inDigits(collected)} collected`],
  ].filter(([count]) => count);
  return { style: String(counts[0]?.[1]), words: counts.map(([, , words]) => words).join(", ") };
}

export class ProgramView {
  /** The element for each line's code. */
  #lines = data.lines.map(([, , text]) => element("code", "", text));
  #markedLine = -1;

  /** @param {(place: Place) => void} visit Goes to the next step at a place. */
  constructor(visit) {
    const counting = data.places.filter((place) => countsOf(place).words).sort((a, b) => costOf(b) - costOf(a));
    const greatest = Math.max(1, ...counting.slice(0, 1).map(costOf));
    /** @param {Place} place @param {...Node} more */
    const countsButton = (place, ...more) => {
      const { style, words } = countsOf(place);
      const button = element("button", "counts", element("span", style, words), ...more);
      button.style.setProperty("--share", `${(100 * costOf(place)) / greatest}%`);
      button.onclick = () => visit(place);
      return button;
    };
    const ranked = counting
      .filter(costOf)
      .slice(0, MOST_RANKED)
      .map((place) => {
        const where = element("small", "", `line ${data.lines[place.line][1]}`);
        return element("li", "", countsButton(place, where, element("code", "", place.excerpt)));
      });
    byId("ranking").replaceChildren(...ranked);
    byId("ranking-section").hidden = ranked.length === 0;

    const rows = data.lines.map(([, number], index) =>
      element("div", "line", element("small", "", String(number)), this.#lines[index]),
    );
    for (const place of counting) {
      // The list above has the same buttons, so the Tab key passes over these.
      const button = Object.assign(countsButton(place), { tabIndex: -1, title: place.excerpt });
      if (rows[place.line].childElementCount < 2 + MOST_COUNTS_ON_A_LINE) {
        rows[place.line].append(button);
      }
    }
    rows.forEach((row, index) => {
      const [file] = data.lines[index];
      byId("source").append(file === data.lines[index - 1]?.[0] ? "" : element("h3", "", file), row);
    });
  }

  /** @param {Place} place */
  show({ line, columns: [start, end] }) {
    this.#lines[this.#markedLine]?.replaceChildren(data.lines[this.#markedLine][2]);
    this.#markedLine = line;
    const text = data.lines[line][2];
    this.#lines[line].replaceChildren(
      text.slice(0, start),
      element("mark", "", text.slice(start, end)),
      text.slice(end),
    );
    reveal(byId("source"), this.#lines[line]);
  }
}
