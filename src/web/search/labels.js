// What to call a node: what was chosen there, what tells it from others, and what came of it.
import { EFFECTS, FLAG, scopeOf, stepAt, steps, texts } from "./data.js";
import { counted, inDigits } from "../numbers.js";
import { shortened } from "./dom.js";

/** @typedef {import("./data.js").TreeNode} TreeNode */
/** @typedef {import("./data.js").Step} Step */

/** How many names tell a row from others, and in about how many characters. */
const TELLING_NAMES = 3;
const TELLING_LENGTH = 24;

/** @param {TreeNode} node @param {...string} kinds */
const ownStep = (node, ...kinds) => stepAt(node.stops.find((stop) => kinds.includes(stepAt(stop).kind)) ?? -1);

/** @param {TreeNode} node */
const isCall = (node) => node.kind === "call" || node.kind === "recall";

/** The step that says what a node is. @param {TreeNode} node */
function definingStep(node) {
  if (node.kind === "choice" || node.kind === "entry") {
    return ownStep(node, "choose", "start");
  }
  const last = stepAt(node.stops.at(-1) ?? -1);
  return last?.kind === (isCall(node) ? node.kind : "collect") ? last : undefined;
}

/** @param {TreeNode} node */
export function nameOf(node) {
  const step = definingStep(node);
  if (node.kind === "preparation") {
    return "top-level values";
  } else if (!step) {
    return node.kind === "collection" ? "[: \u2026 :]" : "\u2026";
  } else if (isCall(node)) {
    return texts[step.details[0]];
  } else if (node.kind !== "choice") {
    return step.place.excerpt;
  }
  // A bare value that goes straight into a box is known by that box.
  const [chosen] = step.details;
  const assignment = node.stops
    .slice(1, 4)
    .map(stepAt)
    .find((it) => it.kind === "assign" && it.details[1] === chosen);
  return assignment ? `${texts[assignment.details[2]]} := ${texts[chosen]}` : texts[chosen];
}

/** For each place, the names whose values are not always the same there, those with the shortest first. */
function findVaryingNames() {
  /** @type {Map<object, Map<string, {first: string, varies: boolean, longest: number}>>} */
  const seen = new Map();
  for (const step of steps.filter((it) => it.kind === "choose" || it.kind === "collect")) {
    const names = seen.get(step.place) ?? new Map();
    seen.set(step.place, names);
    for (const [name, value] of scopeOf(step)) {
      const { first, varies, longest } = names.get(name) ?? { first: value, varies: false, longest: 0 };
      names.set(name, { first, varies: varies || value !== first, longest: Math.max(longest, value.length) });
    }
  }
  const inOrder = [...seen].map(([place, names]) => {
    // Those of much the same length stay in the program's order.
    const varying = [...names]
      .filter(([, it]) => it.varies)
      .sort(([, a], [, b]) => (a.longest >> 3) - (b.longest >> 3));
    return /** @type {const} */ ([place, varying.map(([name]) => name)]);
  });
  return new Map(inOrder);
}

const varyingNames = findVaryingNames();

/** A collection of the library's has no names in scope, so it goes by those of its first choice. @param {TreeNode} node */
function tellingStep(node) {
  const step = definingStep(node);
  return node.kind === "collection" && !step?.scope && node.children[0] ? definingStep(node.children[0]) : step;
}

/** The values that tell a node from others made at its place, if the node above has not shown them. @param {TreeNode} node */
export function contextOf(node) {
  const step = tellingStep(node);
  if (!step || !node.parent || isCall(node)) {
    return "";
  }
  const [scope, above, chosen] = [scopeOf(step), scopeOf(tellingStep(node.parent)), [node, node.parent].map(nameOf)];
  const [box] = chosen[0].split(" := ");
  const isSameCall = [...scope].every(([name, value]) => (above.get(name) ?? value) === value);
  let context = "";
  const isNews = (/** @type {string} */ name) => {
    const value = scope.get(name);
    const isShown =
      chosen.some((it) => `, ${it}, `.includes(`, ${name} = ${value}, `)) || value?.startsWith(`(${box},`);
    return value !== undefined && !(isSameCall && above.has(name)) && !isShown;
  };
  for (const name of (varyingNames.get(step.place) ?? []).filter(isNews).slice(0, TELLING_NAMES)) {
    const binding = `${name} = ${scope.get(name)}`;
    if (context && context.length + binding.length > TELLING_LENGTH) {
      break;
    }
    context += `${context && ", "}${shortened(binding, 2 * TELLING_LENGTH)}`;
  }
  return context;
}

/** What the node's own thread did, each with its style. @param {TreeNode} node @returns {[string, string][]} */
export function deedsOf(node) {
  const [isResult, success] = [node.flags & FLAG.result, ownStep(node, "succeed")];
  const call = isCall(node) ? definingStep(node) : undefined;
  /** @type {[boolean | number, string, string][]} */
  const deeds = [
    [!isResult && node.flags & FLAG.printed, "effect", "printed"],
    [!isResult && node.flags & FLAG.stored, "effect", "stored"],
    [node.flags & FLAG.unfinished, "plain", "the run stopped here"],
    [node.kind === "recall", "back", "recalled"],
    [Boolean(call), "plain detail", `= ${texts[call?.details[1] ?? 0]}`],
    [
      isResult,
      "result detail",
      success?.details[0] ? `gave ${texts[success.details[0]]}` : (success?.said ?? "a result"),
    ],
    [node.flags & FLAG.failed, "dead detail", `failed at ${ownStep(node, "fail")?.place.excerpt ?? "\u2026"}`],
  ];
  return deeds.flatMap(([isDone, style, words]) => (isDone && node.kind !== "rest" ? [[style, words]] : []));
}

/** How much lies below a node, and what came of it. @param {TreeNode} node */
export function outcomeOf(node) {
  const choices = node.choices - Number(node.kind === "choice");
  const calls = node.calls - Number(isCall(node));
  const parts = [choices && counted(choices, "choice"), calls && counted(calls, "call")];
  if (node.kind === "rest") {
    parts.push(
      node.results > node.ownResults ? `${inDigits(node.results - node.ownResults)} collected` : "",
      "steps not kept",
    );
  }
  if (node.fate === "result") {
    parts.unshift(counted(node.ownResults, "result"));
  } else if (node.fate === "effect") {
    parts.unshift(node.allFlags & FLAG.printed ? "printed" : "stored");
  } else if (node.fate === "dead") {
    parts.unshift(node.kind === "collection" || node.allFlags & FLAG.counted ? "no result" : "dead end");
  }
  if (node.allFlags & FLAG.unfinished) {
    parts.unshift("unfinished");
  }
  return parts.filter(Boolean).join(", ");
}

/** Whether this step is the end of a thread that gave a result. @param {Step} step */
export function givesResult({ kind, node, details }) {
  return Boolean(node.flags & FLAG.result) && (kind === "succeed" || (kind === "fail" && details[0] === 1));
}

/** A step in words, with code between backquotes, and its style. @param {Step} step @returns {[string, string]} */
export function sentenceOf(step) {
  const { kind, node, said, place } = step;
  if (kind === "fail" && givesResult(step)) {
    return ["result", `a result: now \`${place.excerpt}\` sends the search back for more`];
  }
  const styles = {
    fail: "dead",
    succeed: "result",
    print: "effect",
    keep: "effect",
    restore: "back",
    resume: "back",
    recall: "back",
  };
  const [below] = node.children;
  const isCut = kind === "choose" && node.children.length === 1 && below.kind === "rest";
  const note = isCut ? `; the steps of the ${inDigits(below.work)} nodes below it are not kept` : "";
  return [styles[/** @type {keyof styles} */ (kind)] ?? "", said + note];
}

/** Whether this step starts a thread that printed or changed a shared box. @param {Step} step */
export function leavesEffect({ kind, node }) {
  return node.kind === "choice" && Boolean(node.flags & EFFECTS) && kind === "choose";
}
