// Keeps the current step, and has every part of the page show it.
import { isSaveKey } from "../dom.js";
import { aside, data, isAside, stepAt, stops, total } from "./data.js";
import { counted, inDigits } from "../numbers.js";
import { byId, clamp, valueElement } from "./dom.js";
import { givesResult, leavesEffect, sentenceOf } from "./labels.js";
import { Picture } from "./picture.js";
import { ProgramView } from "./program.js";
import { Rows } from "./rows.js";
import { showState } from "./state.js";

/** @typedef {import("./data.js").TreeNode} TreeNode */
/** @typedef {import("./data.js").Step} Step */

const PLAY_MILLISECONDS = 450;
const LONGEST_CODE = 64;

const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const rows = new Rows(select);
const picture = new Picture(select);
const program = new ProgramView((place) => goToNext((step) => step.place === place));
/** The steps before this one make top-level values, and are set apart. */
const searchStart = Math.max(
  0,
  stops.findIndex((_, stop) => !isAside(stepAt(stop).node)),
);
let current = 0;
let timer = 0;

/** The first and last of the steps that the slider runs over. */
const extent = () => (current < searchStart ? [0, searchStart - 1] : [searchStart, stops.length - 1]);

/** @param {number} stop */
function show(stop) {
  current = clamp(stop, 0, stops.length - 1);
  const [step, [first, last]] = [stepAt(current), extent()];
  const [style, sentence] = sentenceOf(step);
  byId("event").className = style;
  byId("event").replaceChildren(
    ...sentence.split("`").flatMap((part, index) => (index % 2 ? valueElement(part, LONGEST_CODE) : openable(part))),
  );
  const position = `step ${inDigits(current - first + 1)} of ${inDigits(last - first + 1)}`;
  byId("position").textContent = current < searchStart ? `top-level values, ${position}` : position;
  Object.assign(slider, { min: first, max: last, value: current });
  byId("back").ariaDisabled = String(current === first);
  byId("forward").ariaDisabled = String(current === stops.length - 1);
  showState(current);
  program.show(step.place);
  rows.show(step.node);
  picture.show(step.node);
}

/** The values of a failed test follow its description, and may be long too. @param {string} words */
function openable(words) {
  const [, before, values] = /^(, where )(.*)$/s.exec(words) ?? [];
  return values ? [before, valueElement(values, LONGEST_CODE)] : [words];
}

/** Shows a node as it stood when it gave its result, ended, or first forked. @param {TreeNode} wanted */
function select(wanted) {
  const { stops: own, kind } = nearestWithSteps(wanted);
  const endOfFirstRun = own.findLast((stop, index) => stop === own[0] + index);
  const result = own.find((stop) => givesResult(stepAt(stop)));
  show((kind === "choice" || kind === "entry" ? (result ?? endOfFirstRun) : own.at(-1)) ?? current);
}

/** @param {TreeNode} node */
function nearestWithSteps(node) {
  const busiestFirst = node.stops.length > 0 ? [] : node.children.toSorted((a, b) => b.work - a.work);
  return [...busiestFirst, ...node.path()].find((it) => it.stops.length > 0) ?? node;
}

/** Goes round to the start if there is none further on. @param {(step: Step) => boolean} isWanted */
function goToNext(isWanted) {
  const wanted = stops.flatMap((_, stop) => (isWanted(stepAt(stop)) ? [stop] : []));
  const next = wanted.find((stop) => stop > current) ?? wanted.find((stop) => stop >= extent()[0]) ?? wanted[0];
  show(next ?? current);
}

/** A search with no results may still have printed or stored what it found. */
function nextResult() {
  if (total("results") > 0 || current < searchStart) {
    return goToNext(givesResult);
  }
  goToNext(leavesEffect);
  select(stepAt(current).node);
}

function playOrPause() {
  clearInterval(timer);
  if (!timer && current === stops.length - 1) {
    show(searchStart);
  }
  timer = timer
    ? 0
    : setInterval(() => (current < stops.length - 1 ? show(current + 1) : playOrPause()), PLAY_MILLISECONDS);
  byId("play").textContent = timer ? "Pause" : "Play";
}

function summary() {
  const [own, collected] = [total("ownResults"), total("results") - total("ownResults")];
  const results = collected
    ? `${counted(collected, "result")} collected${own ? ` and ${inDigits(own)} other` : ""}`
    : counted(own, "result");
  const threads = [counted(total("choices"), "choice"), counted(total("failures"), "failure"), results];
  const calls = total("calls") > 0 ? [counted(total("calls"), "remembered call")] : [];
  const counts = calls.length > 0 && total("choices") === 0 ? calls : [...threads, ...calls];
  const asideWork = aside?.choices ? counted(aside.choices, "choice") : counted(aside?.calls ?? 0, "call");
  return `${counts.join(", ")}.${aside?.work ? ` Before that, top-level values took ${asideWork}.` : ""} ${data.ending}`;
}

/** What each key does. A button's `data-key` names the key that does the same. @type {Record<string, () => void>} */
const KEYS = {
  ArrowLeft: () => show(Math.max(current - 1, extent()[0])),
  ArrowRight: () => show(current + 1),
  ArrowUp: () => rows.move(-1),
  ArrowDown: () => rows.move(1),
  Home: () => show(extent()[0]),
  End: () => show(extent()[1]),
  Enter: () => rows.toggle(),
  " ": playOrPause,
  n: nextResult,
  "+": () => picture.zoom(2),
  "=": () => picture.zoom(2),
  "-": () => picture.zoom(0.5),
  0: () => picture.zoom(0),
};

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const key = event.key === "N" ? "n" : event.key;
  const pressesButton = event.target instanceof HTMLButtonElement && (key === " " || key === "Enter");
  const scrolls = event.target instanceof HTMLElement && event.target.matches(".scrolls") && /Up|Down/.test(key);
  if (Object.hasOwn(KEYS, key) && !pressesButton && !scrolls && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    KEYS[key]();
  }
}

// In a book, the page around this one tells it the theme.
window.onmessage = ({ source, data: message }) => {
  if (source === window.parent && typeof message?.colorScheme === "string") {
    document.documentElement.style.colorScheme = message.colorScheme;
    picture.redraw();
  }
};
// That page may hold a student's work, which this key saves.
addEventListener("keydown", (event) => {
  if (window.parent !== window && isSaveKey(event)) {
    event.preventDefault();
    window.parent.postMessage("save", "*");
  }
});
matchMedia("(prefers-color-scheme: dark)").onchange = () => picture.redraw();

document.title = byId("title").textContent = `The search of ${data.title}`;
byId("summary").textContent = summary();
if (stops.length > 0) {
  slider.oninput = () => show(Number(slider.value));
  for (const button of document.querySelectorAll("[data-key]")) {
    button.addEventListener("click", KEYS[button.getAttribute("data-key") ?? ""]);
  }
  document.onkeydown = pressKey;
  const isSearching = (/** @type {Step} */ step) => !isAside(step.node) && ["choose", "call"].includes(step.kind);
  const opening = stops.findIndex((_, stop) => isSearching(stepAt(stop)));
  show(Math.max(searchStart, opening));
}
