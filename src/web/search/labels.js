// What to call a node: what was chosen there, what tells it from others, and what came of it.
import { endingOf, FLAG, scopeOf, stepAt, steps, texts, textsOf } from "./data.js";
import { counted, inDigits } from "../numbers.js";
import { shortened } from "./dom.js";
import { wordsOf } from "./endings.js";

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
  const [[ending], result] = [node.endings.keys(), ownStep(node, "succeed")?.details[1]];
  const call = isCall(node) ? definingStep(node) : undefined;
  const style = node.isPicked ? "picked" : ending?.isFailure ? "dead" : "plain";
  /** @type {[unknown, string, string][]} */
  const deeds = [
    [node.flags & FLAG.printed && ending?.how !== "printed", "effect", "printed"],
    [node.flags & FLAG.unfinished, "plain", "the run stopped here"],
    [node.kind === "recall", "back", "recalled"],
    [call, "plain detail", `= ${texts[call?.details[1] ?? 0]}`],
    [ending, `${style} detail`, result ? `gave ${texts[result]}` : ending && wordsOf(ending).join("")],
  ];
  return deeds.flatMap(([isDone, style, words]) => (isDone && node.kind !== "rest" ? [[style, words]] : []));
}

/** What a finished collection came to, in order, unless some of its steps are not kept. @param {TreeNode} collection */
function resultsOf(collection) {
  /** @type {number[]} */
  const found = [];
  const waiting = [collection];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    if (node.kind === "rest") {
      return undefined;
    }
    found.push(...node.stops.filter((stop) => stepAt(stop).kind === "succeed"));
    node.children.filter((it) => it.kind === "choice" || it.kind === "rest").forEach((it) => waiting.push(it));
  }
  return definingStep(collection) && found.sort((a, b) => a - b).map((stop) => texts[stepAt(stop).details[1]]);
}

/** How much lies below a node, and what came of it. @param {TreeNode} node */
export function outcomeOf(node) {
  const choices = node.choices - Number(node.kind === "choice");
  const calls = node.calls - Number(isCall(node));
  const results = node.kind === "collection" ? resultsOf(node) : undefined;
  /** @type {Partial<Record<import("./data.js").Fate, string>>} */
  const fates = { picked: `${inDigits(node.picked)} \u25C6`, effect: "printed", dead: "dead end" };
  const parts = [
    node.allFlags & FLAG.unfinished && "unfinished",
    fates[node.fate],
    results && `${inDigits(results.length)} collected`,
    choices && counted(choices, "choice"),
    calls && counted(calls, "call"),
    node.kind === "rest" && "steps not kept",
  ];
  return parts.filter(Boolean).join(", ");
}

/** A step's style, and its words and code by turns. @param {Step} step @returns {[string, string[]]} */
export function sentenceOf(step) {
  const { kind, node, place, sentence } = step;
  const results = kind === "collect" ? resultsOf(node) : undefined;
  if (results) {
    const words = ` collected ${counted(results.length, "result")}`;
    return ["", ["", place.excerpt, ...(results.length > 0 ? [`${words}: `, results.join(", ")] : [words])]];
  }
  /** @type {Record<string, string>} */
  const styles = { fail: "dead", print: "effect", keep: "effect", restore: "back", resume: "back", recall: "back" };
  const [[below], parts] = [node.children, textsOf(sentence)];
  if (kind === "choose" && node.children.length === 1 && below.kind === "rest") {
    parts[parts.length - 1] += `; the steps of the ${inDigits(below.work)} nodes below it are not kept`;
  } else if (endingOf(step)?.how === "printed") {
    parts[0] = `printed, then ${parts[0]}`;
  }
  return [styles[kind] ?? "", parts];
}
