// The tree as rows that fold. Only those in view are made, so that a large tree opens at once.
import { isAside, root } from "./data.js";
import { byId, element, shortened } from "./dom.js";
import { contextOf, deedsOf, nameOf, outcomeOf } from "./labels.js";

/** @typedef {import("./data.js").TreeNode} TreeNode */

const ROW_HEIGHT = 24;
const WIDEST_INDENT = 14;
const NARROWEST_GUIDE = 6;
const UNCUT_NAME = 12;
const LONGEST_NAME = 100;

export class Rows {
  #pane = byId("tree");
  /** @type {TreeNode[]} */
  #rows = [];
  #current = root;
  #path = root.path();
  #select;

  /** @param {(node: TreeNode) => void} select */
  constructor(select) {
    this.#select = select;
    this.#pane.onscroll = () => this.#draw();
    new ResizeObserver(() => this.#draw()).observe(this.#pane);
  }

  /** @param {TreeNode} current */
  show(current) {
    this.#current = current;
    this.#path = current.path();
    this.#list();
    const top = this.#rows.indexOf(current) * ROW_HEIGHT;
    if (top < this.#pane.scrollTop || top + ROW_HEIGHT > this.#pane.scrollTop + this.#pane.clientHeight) {
      this.#pane.scrollTop = top - this.#pane.clientHeight / 2;
    }
    this.#draw();
  }

  /** Goes to the next row up or down that has steps, or into the top-level values. @param {1 | -1} by */
  move(by) {
    for (let index = this.#rows.indexOf(this.#current) + by; this.#rows[index]; index += by) {
      const node = this.#rows[index];
      if (node.stops.length > 0 || (node.kind === "preparation" && !this.#path.has(node))) {
        return this.#select(node);
      }
    }
  }

  toggle(node = this.#current) {
    node.isOpen = !this.#isOpen(node);
    if (node.stops.length > 0) {
      this.#select(node);
    } else {
      this.#list();
      this.#draw();
    }
  }

  /** The way to the current step is always open. @param {TreeNode} node */
  #isOpen(node) {
    return (node !== this.#current && this.#path.has(node)) || (node.isOpen ?? isWorthSeeing(node));
  }

  #list() {
    this.#rows = [];
    const waiting = root.children.toReversed();
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      this.#rows.push(node);
      if (node.children.length > 0 && this.#isOpen(node)) {
        node.children.toReversed().forEach((child) => waiting.push(child));
      }
    }
    byId("rows").style.height = `${this.#rows.length * ROW_HEIGHT}px`;
  }

  #draw() {
    const { scrollTop, clientHeight, clientWidth } = this.#pane;
    const first = Math.floor(scrollTop / ROW_HEIGHT);
    const inView = this.#rows.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 1);
    // However deep the rows in view are, their indents take no more than a fifth of the width.
    const [levels, room] = [inView.map((node) => node.level), clientWidth / 5];
    const deepest = Math.max(...levels);
    const base = Math.max(1, Math.min(...levels, Math.ceil(deepest - room / WIDEST_INDENT)));
    const indent = Math.min(WIDEST_INDENT, room / (deepest - base));
    byId("rows").style.setProperty("--indent", `${indent < NARROWEST_GUIDE ? 0 : indent}px`);
    const rows = inView.map((node, offset) => {
      const row = this.#row(node, (node.level - base) * indent);
      row.style.top = `${(first + offset) * ROW_HEIGHT}px`;
      return row;
    });
    byId("rows").replaceChildren(...rows);
  }

  /** @param {TreeNode} node @param {number} indent */
  #row(node, indent) {
    const [hasRows, isOpen] = [node.children.length > 0, this.#isOpen(node)];
    const guides = element("span", "guides");
    guides.style.width = `${indent}px`;
    const [style, sign] = hasRows ? ["", isOpen ? "\u25BE" : "\u25B8"] : signOf(node);
    const fold = element("span", `fold ${style}`, sign);
    const name = element("code", "name", shortened(nameOf(node), LONGEST_NAME));
    name.style.minWidth = `${Math.min(nameOf(node).length, UNCUT_NAME)}ch`;
    const row = element("div", "row", guides, fold, name);
    const showsOutcome = node.kind === "rest" || (hasRows && (!isOpen || node.kind === "collection"));
    const outcome = [`${node.fate} outcome`, showsOutcome ? outcomeOf(node) : ""];
    const notes = [["context", contextOf(node)], outcome, ...deedsOf(node)];
    row.append(...notes.filter(([, words]) => words).map(([style, words]) => element("small", style, ` ${words}`)));
    row.title = row.textContent?.slice(sign.length) ?? "";
    row.classList.toggle("on-path", this.#path.has(node));
    row.role = "treeitem";
    row.id = node === this.#current ? "current-row" : "";
    row.ariaLevel = String(node.level);
    row.ariaSelected = String(node === this.#current);
    row.ariaExpanded = hasRows ? String(isOpen) : null;
    row.onclick = ({ target }) =>
      hasRows && (target === fold || !node.stops.length) ? this.toggle(node) : this.#select(node);
    return row;
  }
}

/** How a node with none below it ended, and the style for that. @param {TreeNode} node */
function signOf({ isPicked, kind, endings }) {
  const [ending] = endings.keys();
  return isPicked ? ["picked", "\u25C6"] : ending?.isFailure && kind !== "rest" ? ["dead", "\u2717"] : ["", ""];
}

/** The ways to the picked ending are open at first, and so are the large collections and calls. @param {TreeNode} node */
function isWorthSeeing(node) {
  return !isAside(node) && (node.kind === "choice" ? node.picked > 0 : node.kind === "entry" || !node.isSmall);
}
