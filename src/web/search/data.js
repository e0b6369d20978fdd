// Reads the recorded search into a tree of nodes and a list of steps.
import { byId } from "./dom.js";

/**
 * A node is the numbers of `Node::numbers` in `shape.rs`, and is followed by the nodes below it.
 * A step is its kind, node, place, description, scope, the length of the output after it, and these details:
 *   choose                          what was chosen
 *   succeed                         the result
 *   fail                            1 if it is a `{false}` after other statements
 *   call, recall                    the call, its results
 *   name                            first box, name, "box" or "table" or "unknown", columns, 1 if shared, ...contents
 *   forget                          first box
 *   assign, restore, keep, update   box, content, the box's name, a table's key
 * Texts, places and scopes are indices of their tables. Text 0 is empty, and scope 0 stands for none.
 * A scope is names and values by turns.
 * @typedef {{line: number, columns: number[], excerpt: string, forks: number, choices: number, passed: number,
 *   failed: number, caught: number, results: number, calls: number, recalls: number}} Place
 * @typedef {{title: string, ending: string, nodes: number[][], steps: number[][], texts: string[],
 *   scopes: number[][], output: string, lines: [string, number, string][], places: Place[]}} Data
 * @typedef {{kind: string, node: TreeNode, place: Place, said: string, scope: number, outputLength: number,
 *   details: number[]}} Step
 * @typedef {"result" | "unfinished" | "effect" | "plain" | "dead"} Fate What came of a node and all below it.
 */

/** @type {Data} */
export const data = JSON.parse(byId("data").textContent ?? "");
export const texts = data.texts;

const KINDS = ["run", "preparation", "entry", "choice", "collection", "call", "recall", "rest"];
export const FLAG = { failed: 1, result: 2, printed: 4, stored: 8, counted: 16, unfinished: 32 };
export const EFFECTS = FLAG.printed | FLAG.stored;

export class TreeNode {
  /** @type {TreeNode[]} */
  children = [];
  /** Indices of its own steps, those at which one can stop. @type {number[]} */
  stops = [];
  /** Whether the reader has opened or folded it. @type {boolean | undefined} */
  isOpen;
  /** Where it lies in the picture, which has one unit for each leaf. */
  left = 0;
  width = 0;
  /** The node that has the first of its own results. @type {TreeNode | undefined} */
  firstResult;

  /** @param {number[]} numbers @param {TreeNode[]} path The latest node at each level. */
  constructor([kind, level, flags, allFlags, choices, calls, failures, results, ownResults, leaves, height], path) {
    this.kind = KINDS[kind];
    this.level = level;
    /** @type {TreeNode | undefined} */
    this.parent = path[level - 1];
    /** @type {boolean} */
    this.isPreparation = this.kind === "preparation" || Boolean(this.parent?.isPreparation);
    this.flags = flags;
    // The rest are totals, of this node and all below it.
    this.allFlags = allFlags;
    this.choices = choices;
    this.calls = calls;
    this.failures = failures;
    this.results = results;
    this.ownResults = ownResults;
    this.leaves = leaves;
    this.height = height;
    this.work = choices + calls;
  }

  /** @returns {Fate} */
  get fate() {
    if (this.ownResults > 0) {
      return "result";
    } else if (this.allFlags & FLAG.unfinished) {
      return "unfinished";
    } else if (
      this.kind === "choice" ||
      this.kind === "collection" ||
      (this.kind === "rest" && !this.results && !this.calls)
    ) {
      return this.allFlags & EFFECTS ? "effect" : "dead";
    }
    return "plain";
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
  const all = data.nodes.map((numbers) => {
    const node = new TreeNode(numbers, path);
    node.parent?.children.push(node);
    path[node.level] = node;
    return node;
  });
  for (const node of all.toReversed()) {
    if (node.flags & FLAG.result || (node.kind === "rest" && node.ownResults > 0)) {
      node.firstResult = node;
    }
    if (node.parent && node.firstResult && (node.kind === "choice" || node.kind === "rest" || node.kind === "entry")) {
      node.parent.firstResult = node.firstResult;
    }
  }
  return all;
}

export const nodes = readNodes();
export const root = nodes[0];

/** @type {Step[]} */
export const steps = data.steps.map(([kind, node, place, said, scope, outputLength, ...details]) => {
  return {
    kind: texts[kind],
    node: nodes[node],
    place: data.places[place],
    said: texts[said],
    scope,
    outputLength,
    details,
  };
});

/** The steps at which one can stop. The others say nothing, and belong with the one before. */
export const stops = steps.flatMap((step, index) => (step.said ? [index] : []));
stops.forEach((index, stop) => steps[index].node.stops.push(stop));

/** @param {number} stop */
export const stepAt = (stop) => steps[stops[stop]];

const executes = root.children.filter((node) => !node.isPreparation);

/** The making of top-level values, if that is set apart. It is, unless it is the only search there is. */
export const aside = executes.some((node) => node.work > 0)
  ? root.children.find((node) => node.isPreparation)
  : undefined;

/** @param {TreeNode} node */
export const isAside = (node) => Boolean(aside) && node.isPreparation;

/** A total over the search proper. @param {"choices" | "calls" | "failures" | "results" | "ownResults" | "work"} name */
export const total = (name) => root[name] - (aside?.[name] ?? 0);

/** The names in scope at a step, with their values. @param {Step | undefined} step */
export function scopeOf(step) {
  const scope = step?.scope ? data.scopes[step.scope] : [];
  return new Map(scope.flatMap((name, index) => (index % 2 ? [] : [[texts[name], texts[scope[index + 1]]]])));
}
