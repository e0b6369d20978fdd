// Reads the recorded search into a tree of nodes and a list of steps.
import { byId } from "./dom.js";

/**
 * A node is the numbers of `Node::numbers` in `node.rs`, and is followed by the nodes below it.
 * A step is its kind, node, place, sentence, scope, the length of the output after it, and these details:
 *   choose                          what was chosen
 *   fail                            the ending
 *   succeed                         the ending, the result
 *   call, recall                    the call, its results
 *   name                            first box, name, "box" or "table" or "unknown", columns, 1 if shared, ...contents
 *   forget                          first box
 *   assign, restore, keep, update   box, content, the box's name, a table's key
 * Texts, places, endings and lists are indices of their tables. Text 0 is empty, and list 0 stands for none.
 * A sentence is a list of words and code by turns, and a scope one of names and values.
 * @typedef {{line: number, columns: number[], excerpt: string, forks: number, choices: number, passed: number,
 *   failed: number, caught: number, collected: number, calls: number, recalls: number}} Place
 * @typedef {{title: string, outcome: string, nodes: number[][], steps: number[][], texts: string[], lists: number[][],
 *   endings: {how: number, place: number, threads: number}[], has_pick: boolean,
 *   output: string, lines: [string, number, string][], places: Place[]}} Data
 * @typedef {{kind: string, node: TreeNode, place: Place, sentence: number, scope: number, outputLength: number,
 *   details: number[]}} Step
 * @typedef {{how: string, place: Place, threads: number, isFailure: boolean}} Ending
 * @typedef {"picked" | "unfinished" | "effect" | "plain" | "dead"} Fate What came of a node and all below it.
 */

/** @type {Data} */
export const data = JSON.parse(byId("data").textContent ?? "");
export const texts = data.texts;

const KINDS = ["run", "preparation", "entry", "choice", "collection", "call", "recall", "rest"];
const HOWS = ["failed", "printed", "collected", "collected", "finished", "finishedWithNoChoice", "madeValue"];
export const FLAG = { printed: 1, unfinished: 2, gotThrough: 4 };
/** A collection or call with less than this share of the work is a helper's. */
const LARGE_SHARE = 0.15;

/** @type {Ending[]} */
export const endings = data.endings.map(({ how, place, threads }) => {
  return { how: HOWS[how], place: data.places[place], threads, isFailure: ["failed", "printed"].includes(HOWS[how]) };
});

export class TreeNode {
  /** @type {TreeNode[]} */
  children = [];
  /** Indices of its own steps, those at which one can stop. @type {number[]} */
  stops = [];
  /** How its own thread ended, or all that it stands for, each with its number of threads. @type {Map<Ending, number>} */
  endings = new Map();
  /** Whether the reader has opened or folded it. @type {boolean | undefined} */
  isOpen;
  /** Where it lies in the picture, which has one unit for each leaf. */
  left = 0;
  width = 0;
  /** Whether its own thread had the picked ending, and how many did here and below. */
  isPicked = false;
  picked = 0;
  /** The node that has the first of those. @type {TreeNode | undefined} */
  firstPicked;

  /** @param {number[]} numbers @param {TreeNode[]} path The latest node at each level. */
  constructor([kind, level, flags, allFlags, choices, calls, leaves, height, ...ended], path) {
    this.kind = KINDS[kind];
    this.level = level;
    /** @type {TreeNode | undefined} */
    this.parent = path[level - 1];
    /** @type {boolean} */
    this.isPreparation = this.kind === "preparation" || Boolean(this.parent?.isPreparation);
    this.flags = flags;
    for (let index = 0; index < ended.length; index += 2) {
      this.endings.set(endings[ended[index]], ended[index + 1]);
    }
    // The rest are totals, of this node and all below it.
    this.allFlags = allFlags;
    this.choices = choices;
    this.calls = calls;
    this.leaves = leaves;
    this.height = height;
    this.work = choices + calls;
  }

  /** @returns {Fate} */
  get fate() {
    const onlyFails = () => this.calls === 0 && [...this.endings.keys()].every((it) => it.isFailure);
    if (this.picked > 0) {
      return "picked";
    } else if (this.allFlags & FLAG.unfinished) {
      return "unfinished";
    } else if (!(this.allFlags & FLAG.gotThrough) && (this.kind === "choice" || (this.kind === "rest" && onlyFails()))) {
      return this.allFlags & FLAG.printed ? "effect" : "dead";
    }
    return "plain";
  }

  get isSmall() {
    return this.work < LARGE_SHARE * total("work");
  }

  /** A helper's finished collection is one step, until the reader opens it. */
  get isOneStep() {
    return this.kind === "collection" && !(this.allFlags & FLAG.unfinished) && this.isSmall && !this.isOpen;
  }

  /** The nodes from this one up. */
  path() {
    /** @type {Set<TreeNode>} */
    const path = new Set([this]);
    for (let node = this.parent; node; node = node.parent) {
      path.add(node);
    }
    return path;
  }
}

function readNodes() {
  /** @type {TreeNode[]} */
  const path = [];
  return data.nodes.map((numbers) => {
    const node = new TreeNode(numbers, path);
    node.parent?.children.push(node);
    path[node.level] = node;
    return node;
  });
}

export const nodes = readNodes();
export const root = nodes[0];

/** @type {Step[]} */
export const steps = data.steps.map(([kind, node, place, sentence, scope, outputLength, ...details]) => {
  return { kind: texts[kind], node: nodes[node], place: data.places[place], sentence, scope, outputLength, details };
});

/** The steps at which one can stop. The others say nothing, and belong with the one before. */
export const stops = steps.flatMap((step, index) => (step.sentence ? [index] : []));
stops.forEach((index, stop) => steps[index].node.stops.push(stop));

/** @param {number} stop */
export const stepAt = (stop) => steps[stops[stop]];

/** @param {Step} step @returns {Ending | undefined} */
export const endingOf = ({ kind, details }) => (kind === "fail" || kind === "succeed" ? endings[details[0]] : undefined);

const executes = root.children.filter((node) => !node.isPreparation);

/** The making of top-level values, if that is set apart. It is, unless it is the only search there is. */
export const aside = executes.some((node) => node.work > 0)
  ? root.children.find((node) => node.isPreparation)
  : undefined;

/** @param {TreeNode} node */
export const isAside = (node) => Boolean(aside) && node.isPreparation;

/** A total over the search proper. @param {"choices" | "calls" | "picked" | "work"} name @returns {number} */
export const total = (name) => root[name] - (aside?.[name] ?? 0);

/** @param {number} list */
export const textsOf = (list) => (list ? data.lists[list].map((text) => texts[text]) : []);

/** The names in scope at a step, with their values. @param {Step | undefined} step */
export function scopeOf(step) {
  const scope = textsOf(step?.scope ?? 0);
  return new Map(scope.flatMap((name, index) => (index % 2 ? [] : [[name, scope[index + 1]]])));
}
