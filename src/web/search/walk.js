// The steps through which the reader goes: all but those inside a collection that is one step.
import { isAside, nodes, stepAt, stops } from "./data.js";

/** @typedef {import("./data.js").TreeNode} TreeNode */

/** Opens whatever would hide this step. @param {number} stop */
export function uncover(stop) {
  const { node, kind } = stepAt(stop);
  for (const above of node.path()) {
    if (above.isOneStep && (above !== node || kind !== "collect")) {
      above.isOpen = true;
    }
  }
}

/** Those of the top-level values if they are set apart, and those of the search proper. @returns {number[][]} */
export function walks() {
  /** @type {Set<TreeNode | undefined>} */
  const hidden = new Set();
  for (const node of nodes) {
    if (hidden.has(node.parent) || node.parent?.isOneStep) {
      hidden.add(node);
    }
  }
  /** @type {number[][]} */
  const [apart, proper] = [[], []];
  stops.forEach((_, stop) => {
    const { node, kind } = stepAt(stop);
    if (!hidden.has(node) && (kind === "collect" || !node.isOneStep)) {
      (isAside(node) ? apart : proper).push(stop);
    }
  });
  return [apart, proper];
}
