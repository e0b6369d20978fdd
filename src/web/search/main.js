// Keeps the current step, and has every part of the page show it.
import { isSaveKey } from "../dom.js";
import { aside, data, endingOf, endings, root, stepAt, stops } from "./data.js";
import { counted, inDigits } from "../numbers.js";
import { byId, clamp, sentenceElements, valueElement } from "./dom.js";
import { listEndings, pick, pickedEnding } from "./endings.js";
import { sentenceOf } from "./labels.js";
import { Picture } from "./picture.js";
import { ProgramView } from "./program.js";
import { Rows } from "./rows.js";
import { showState } from "./state.js";
import { uncover, walks } from "./walk.js";

/** @typedef {import("./data.js").TreeNode} TreeNode */
/** @typedef {import("./data.js").Step} Step */

const PLAY_MILLISECONDS = 450;
/** Safari refuses to change the address much more often. */
const ADDRESS_MILLISECONDS = 350;
const LONGEST_CODE = 64;

const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const rows = new Rows(select);
const picture = new Picture(select);
const program = new ProgramView((place) => goToNext((step) => step.place === place));
let current = 0;
/** The steps that the slider runs over, and those of the search proper. Often they are the same. @type {number[][]} */
let [walk, search] = walks();
let [timer, addressTimer] = [0, 0];

/** @param {Step} step */
const isPicked = (step) => Boolean(pickedEnding()) && endingOf(step) === pickedEnding();

/** @param {number} stop */
function show(stop) {
  current = stop;
  uncover(stop);
  const [apart, proper] = walks();
  [walk, search] = [apart.includes(stop) ? apart : proper, proper];
  const [step, index] = [stepAt(stop), walk.indexOf(stop)];
  const [style, sentence] = sentenceOf(step);
  byId("event").className = isPicked(step) ? "picked" : style;
  const parts = sentenceElements(sentence, (code) => valueElement(code, LONGEST_CODE));
  byId("event").replaceChildren(...parts.flatMap((part) => (typeof part === "string" ? openable(part) : part)));
  const position = `step ${inDigits(index + 1)} of ${inDigits(walk.length)}`;
  byId("position").textContent = walk === search ? position : `top-level values, ${position}`;
  Object.assign(slider, { max: walk.length - 1, value: index });
  byId("back").ariaDisabled = String(index === 0);
  byId("forward").ariaDisabled = String(isAtEnd());
  byId("next").ariaDisabled = String(!stops.some((_, it) => isPicked(stepAt(it))));
  showState(stop);
  program.show(step.place);
  rows.show(step.node);
  picture.show(step.node);
  // In a frame, the address is not the reader's.
  addressTimer ||= window.parent === window ? setTimeout(noteAddress, ADDRESS_MILLISECONDS) : 0;
}

const isAtEnd = () => current === (search.at(-1) ?? walk.at(-1));

/** From the last step of the top-level values, the next is the search's first. @param {1 | -1} by */
function move(by) {
  const steps = walk === search ? walk : [...walk, ...search];
  show(steps[clamp(steps.indexOf(current) + by, 0, steps.length - 1)]);
}

/** So that a reload, or a link, comes back to this step. */
function noteAddress() {
  addressTimer = 0;
  const ending = endings.findIndex((it) => it === pickedEnding());
  history.replaceState(null, "", `#step=${current}&ending=${ending}`);
}

/** The values of a failed test follow its description, and may be long too. @param {string} words */
function openable(words) {
  const [, before, values] = /^(, where )(.*)$/s.exec(words) ?? [];
  return values ? [before, valueElement(values, LONGEST_CODE)] : [words];
}

/** Shows a node as it stood when it had the picked ending, or else when it ended or first forked. @param {TreeNode} wanted */
function select(wanted) {
  const { stops: own, kind } = nearestWithSteps(wanted);
  const endOfFirstRun = own.findLast((stop, index) => stop === own[0] + index);
  const picked = own.find((stop) => isPicked(stepAt(stop)));
  show((kind === "choice" || kind === "entry" ? (picked ?? endOfFirstRun) : own.at(-1)) ?? current);
}

/** @param {TreeNode} node */
function nearestWithSteps(node) {
  const busiestFirst = node.stops.length > 0 ? [] : node.children.toSorted((a, b) => b.work - a.work);
  return [...busiestFirst, ...node.path()].find((it) => it.stops.length > 0) ?? node;
}

/** Goes round to the start if there is none further on. @param {(step: Step) => boolean} isWanted */
function goToNext(isWanted) {
  const wanted = stops.flatMap((_, stop) => (isWanted(stepAt(stop)) ? [stop] : []));
  const next = wanted.find((stop) => stop > current) ?? wanted.find((stop) => stop >= walk[0]) ?? wanted[0];
  show(next ?? current);
}

function playOrPause() {
  clearInterval(timer);
  if (!timer && isAtEnd()) {
    show(walk[0]);
  }
  timer = timer ? 0 : setInterval(() => (isAtEnd() ? playOrPause() : move(1)), PLAY_MILLISECONDS);
  byId("play").textContent = timer ? "Pause" : "Play";
}

function summary() {
  /** @param {(ending: import("./data.js").Ending) => boolean} isCounted */
  const threads = (isCounted) => endings.filter(isCounted).reduce((sum, it) => sum + it.threads, 0);
  const [failed, collected] = [threads((it) => it.isFailure), threads((it) => it.how === "collected")];
  const counts = [
    (root.choices > 0 || root.calls === 0) && counted(root.choices, "choice"),
    root.calls > 0 && counted(root.calls, "remembered call"),
    root.choices > 0 && counted(failed, "failure"),
    collected > 0 && `${inDigits(collected)} collected`,
  ];
  const asideWork = aside?.choices ? counted(aside.choices, "choice") : counted(aside?.calls ?? 0, "call");
  const apart = aside?.work ? ` Of those, top-level values took ${asideWork}.` : "";
  return `${counts.filter(Boolean).join(", ")}.${apart} ${data.outcome}`;
}

/** What each key does. A button's `data-key` names the key that does the same. @type {Record<string, () => void>} */
const KEYS = {
  ArrowLeft: () => move(-1),
  ArrowRight: () => move(1),
  ArrowUp: () => rows.move(-1),
  ArrowDown: () => rows.move(1),
  Home: () => show(walk[0]),
  End: () => show(walk[walk.length - 1]),
  Enter: () => rows.toggle(),
  " ": playOrPause,
  n: () => goToNext(isPicked),
  "+": () => picture.zoom(2),
  "=": () => picture.zoom(2),
  "-": () => picture.zoom(0.5),
  0: () => picture.zoom(0),
};

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const key = event.key === "N" ? "n" : event.key;
  const pressesButton = event.target instanceof HTMLButtonElement && (key === " " || key === "Enter");
  const scrolls = event.target instanceof HTMLElement && event.target.matches(".scrolls, [type=radio]") && /Up|Down/.test(key);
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
document.body.classList.toggle("empty", stops.length === 0);
if (stops.length > 0) {
  slider.oninput = () => show(walk[Number(slider.value)]);
  for (const button of document.querySelectorAll("[data-key]")) {
    button.addEventListener("click", KEYS[button.getAttribute("data-key") ?? ""]);
  }
  document.onkeydown = pressKey;
  const [, step, ending] = (/^#step=(\d+)&ending=(-?\d+)$/.exec(location.hash) ?? []).map(Number);
  pick(endings[ending] ?? (data.has_pick ? endings[0] : undefined));
  listEndings((chosen) => {
    pick(chosen);
    show(current);
  });
  const opening = search.find((stop) => ["choose", "call", "collect"].includes(stepAt(stop).kind));
  show(step < stops.length ? step : (opening ?? search[0] ?? 0));
}
