// The program's state at a step: its boxes, names, remembered calls and output.
import { data, scopeOf, stepAt, steps, stops, texts } from "./data.js";
import { byId, element, valueElement } from "./dom.js";

/** @typedef {import("./data.js").Step} Step */
/** @typedef {{first: number, name: string, holder: string, columns: number, isShared: boolean, original: number[]}} Group */
/**
 * `touched` has the latest step for each box that has changed since the latest choice or resumption.
 * @typedef {{groups: Group[], contents: number[], touched: Map<number, Step>, calls: Step[]}} State
 */

const SHOWN_GROUPS = 12;
const SHOWN_CALLS = 6;
const SHOWN_OUTPUT = 20_000;
const SHORT_CELL = 16;
const SHORT_CALL = 24;
const CHANGES = ["assign", "restore", "keep", "update"];

/** @param {number} stop */
export function showState(stop) {
  const last = (stops[stop + 1] ?? steps.length) - 1;
  const state = stateAt(last);
  showBoxes(state);
  showNames(stop);
  showCalls(state, stepAt(stop));
  showOutput(stepAt(stop).outputLength);
}

/** @param {number} length */
function showOutput(length) {
  const [pane, text] = [byId("output"), data.output.slice(Math.max(0, length - SHOWN_OUTPUT), length)];
  // Laying a long text out again would take most of a step's time.
  if (pane.textContent !== text) {
    pane.textContent = text;
    byId("output-section").hidden = length === 0;
    pane.scrollTop = pane.scrollHeight;
  }
}

/** @param {number} last @returns {State} */
function stateAt(last) {
  /** @type {State} */
  const { groups, contents, touched, calls } = { groups: [], contents: [], touched: new Map(), calls: [] };
  for (let index = 0; index <= last; index++) {
    const { kind, details } = steps[index];
    const first = details[0];
    if (kind === "name") {
      const [, name, holder, columns, isShared, ...original] = details;
      const known = first < contents.length ? groups.findIndex((it) => it.first === first) : groups.length;
      groups[known] = { first, name: texts[name], holder: texts[holder], columns, isShared: isShared === 1, original };
      original.forEach((content, offset) => (contents[first + offset] = content));
    } else if (kind === "forget") {
      groups.length = groups.findLastIndex((group) => group.first < first) + 1;
      contents.length = first;
    } else if (CHANGES.includes(kind)) {
      contents[first] = details[1];
      touched.set(first, steps[index]);
    } else if (kind === "call") {
      calls.push(steps[index]);
    } else if (touched.size > 0 && (kind === "choose" || kind === "resume" || kind === "start")) {
      touched.clear();
    }
  }
  return { groups, contents, touched, calls };
}

/** @param {State} state */
function showBoxes(state) {
  const { groups } = state;
  const shown =
    groups.length > SHOWN_GROUPS ? [...groups.slice(0, SHOWN_GROUPS / 2), ...groups.slice(-SHOWN_GROUPS / 2)] : groups;
  byId("boxes").replaceChildren(...shown.map((group) => groupElement(group, state)));
  if (shown.length < groups.length) {
    byId("boxes").append(`and ${groups.length - shown.length} more`);
  }
  byId("boxes-section").hidden = groups.length === 0;
}

/** @param {Group} group @param {State} state */
function groupElement(group, state) {
  const sharing = group.isShared ? "shared: failure leaves it" : "nonshared: failure puts it back";
  const about = group.holder === "unknown" ? "candidates" : sharing;
  const caption = element("figcaption", "", element("code", "", group.name), element("small", "", about));
  const table = document.createElement("table");
  group.original.forEach((initial, offset) => {
    const [content, change] = [state.contents[group.first + offset], state.touched.get(group.first + offset)];
    const cell = (offset % group.columns === 0 ? table.insertRow() : table.rows[table.rows.length - 1]).insertCell();
    const text = texts[content];
    if (group.holder === "table") {
      cell.append(entriesElement(text, change));
      return;
    }
    const isOneOfMany = group.original.length > 1;
    const dot = isOneOfMany && (text === "true" ? "\u25CF" : text === "false" && "\u00B7");
    cell.append(dot || valueElement(text, isOneOfMany ? SHORT_CELL : undefined));
    cell.className = `cell ${change?.kind ?? ""} ${content === initial ? "original" : ""}`;
  });
  return element("figure", "", caption, table);
}

/** A hash table has a line for each entry, with a tab after the key. @param {string} text @param {Step | undefined} change */
function entriesElement(text, change) {
  const changedKey = texts[change?.details[3] ?? 0];
  const entries = (text ? text.split("\n") : []).map((line) => line.split("\t"));
  if (changedKey && !entries.some(([key]) => key === changedKey || key.endsWith(" earlier"))) {
    entries.push([changedKey, ""]);
  }
  const entryElement = (/** @type {string[]} */ [key, value]) => {
    const content = element("div", "", value ? valueElement(value, SHORT_CELL) : "gone");
    return element(
      "div",
      `cell ${key === changedKey ? change?.kind : ""}`,
      element("small", "", valueElement(key, SHORT_CELL)),
      content,
    );
  };
  return element(
    "div",
    "entries",
    ...(entries.length > 0 ? entries.map(entryElement) : [element("div", "cell original", "empty")]),
  );
}

/**
 * A step that the library takes has no names of the program's. Going back to a fork has those of the choice that
 * follows, and any other step those of the latest in its node that has some.
 * @param {number} stop
 */
function showNames(stop) {
  const { node } = stepAt(stop);
  const isGoingBack = (/** @type {number} */ it) => ["resume", "restore", "keep"].includes(stepAt(it)?.kind);
  let source = stop;
  while (isGoingBack(source)) {
    source++;
  }
  const hasNames = (/** @type {number} */ it) => scopeOf(stepAt(it)).size > 0;
  const step = stepAt(hasNames(source) ? source : (node.stops.findLast((it) => it < stop && hasNames(it)) ?? -1));
  const rows = [...scopeOf(step)].flatMap(([name, value]) =>
    element("div", "", element("dt", "", name), element("dd", "", valueElement(value))),
  );
  byId("names").replaceChildren(...rows);
  byId("names-section").hidden = rows.length === 0;
  byId("names-heading").textContent = step ? `Names at line ${data.lines[step.place.line][1]}` : "";
}

/** The latest calls to be worked out, and the one that is being recalled. @param {State} state @param {Step} step */
function showCalls({ calls }, step) {
  const shown = calls.slice(-SHOWN_CALLS);
  const isCurrent = (/** @type {Step} */ it) =>
    it === step || (step.kind === "recall" && it.details[0] === step.details[0]);
  if (step.kind === "recall" && !shown.some(isCurrent)) {
    shown.unshift(step);
  }
  const callElement = (/** @type {Step} */ it) => {
    const [call, results] = it.details.map((text) => valueElement(texts[text], SHORT_CALL));
    return element(
      "div",
      isCurrent(it) ? `cell ${step.kind}` : "",
      element("dt", "", call),
      element("dd", "", results),
    );
  };
  byId("calls").replaceChildren(...shown.map(callElement));
  byId("calls-section").hidden = shown.length === 0;
}
