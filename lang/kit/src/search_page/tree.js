// Shows a recorded search. Whatever comes from the program is only ever set as text.

/**
 * A step is its kind, its place, its description (-1 if it has none) and its details:
 *   make, start            [-1]; a top-level value or an Execute starts the next node
 *   choose, go on          [parent node]; these start the next node too
 *   resume                 [node]
 *   print                  [text]
 *   name                   [first box, name, columns, 1 if shared, ...contents]
 *   forget                 [first box]
 *   assign, restore, keep  [box, content]
 * Places and texts are indices of their tables. A place is a label, and the code before, at and after it.
 * @typedef {[string, number, number, number[]]} Step
 * @typedef {{title: string, summary: string, texts: string[], places: string[][], steps: Step[]}} Data
 * @typedef {{parent?: TreeNode, children: TreeNode[], level: number, first: number, last: number,
 *   ends: Set<string>, size: number, hasPrinted?: boolean, isAlive?: boolean, isErrand?: boolean,
 *   isOpen?: boolean}} TreeNode An errand's choices only served a collection or a Try, after which the search went on.
 * @typedef {{name: string, first: number, columns: number, isShared: boolean, original: number[]}} Group
 */

const ROW_HEIGHT = 26;
const INDENT = 18;
const DEEPEST_INDENT = 40;
const PLAY_MILLISECONDS = 450;
const SHOWN_GROUPS = 12;
const MARKS = { print: "\u270E printed", succeed: "\u2713 result", fail: "\u2717" };

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {Data} */
const { title, summary, texts, places, steps } = JSON.parse(byId("data").textContent ?? "");
const slider = /** @type {HTMLInputElement} */ (byId("slider"));

/** @type {TreeNode[]} */
const nodes = [];
/** The node in which each step happens. @type {TreeNode[]} */
const owners = [];
/** The steps at which one can stop. */
const stops = steps.flatMap(([, , said], index) => (said < 0 ? [] : [index]));
/** @type {TreeNode[]} */
let rows = [];
let current = 0;
let timer = 0;

function buildTree() {
  /** @type {TreeNode | undefined} */
  let node;
  steps.forEach(([kind, , said, [first]], index) => {
    if (kind === "make" || kind === "start" || kind === "choose" || kind === "go on") {
      const parent = nodes[first];
      // What follows a Try or a collection is the same thread going on, so it is no deeper.
      const level = parent ? parent.level + (kind === "choose" ? 1 : 0) : 0;
      node = { parent, children: [], level, first: index, last: index, ends: new Set(), size: 1 };
      parent?.children.push(node);
      nodes.push(node);
    } else if (kind === "resume") {
      node = nodes[first];
    } else if (node && said >= 0 && node.children.length === 0) {
      node.last = index;
      node.ends.add(kind);
    }
    owners.push(/** @type {TreeNode} */ (node));
  });
  for (const each of nodes.toReversed()) {
    each.hasPrinted ||= each.ends.has("print");
    each.isAlive ||= each.hasPrinted || each.ends.has("succeed");
    if (each.parent) {
      const isChoice = each.level > each.parent.level;
      each.parent.size += each.size;
      each.parent.isErrand ||= !isChoice && each.size > 1;
      each.parent.hasPrinted ||= each.hasPrinted;
      each.parent.isAlive ||= each.isAlive && !(isChoice && each.parent.isErrand);
    }
  }
}

/** @param {TreeNode} node */
const isResult = (node) => node.parent && (node.ends.has("print") || node.ends.has("succeed"));

/** @param {TreeNode} node */
const choicesOf = (node) => node.children.filter((child) => child.level > node.level);

/** Top-level values are made before the search proper, unless nothing else searches. @param {TreeNode} node */
const isPreparation = (node) => steps[node.first][0] === "make" && mainRoot.size > 1;

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Sets what stands between backquotes as code. @param {string} text */
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));

/** @param {number} number @param {string} noun */
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** The nodes from the current one up to its root. */
function currentPath() {
  const path = new Set();
  for (let node = /** @type {TreeNode | undefined} */ (owners[stops[current]]); node; node = node.parent) {
    path.add(node);
  }
  return path;
}

/** Dead subtrees and errands are folded, unless the reader opened them or the current step is inside. */
function listRows() {
  const path = currentPath();
  rows = [];
  const waiting = nodes.filter((node) => !node.parent).reverse();
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    rows.push(node);
    const isAside = !node.parent && isPreparation(node);
    const isWorthSeeing =
      (!node.parent && !isAside && !node.isErrand) ||
      (!isAside && choicesOf(node).some((child) => (node.isErrand ? child.hasPrinted : child.isAlive)));
    const isOpen = node.isOpen ?? isWorthSeeing;
    const holdsPath = choicesOf(node).some((child) => path.has(child));
    for (const child of node.children.toReversed()) {
      const goesOn = child.level === node.level;
      if (isOpen || (goesOn ? !isAside || path.has(child) : holdsPath)) {
        waiting.push(child);
      }
    }
  }
  byId("rows").style.height = `${rows.length * ROW_HEIGHT}px`;
}

/** @param {TreeNode | undefined} node */
function indentOf(node) {
  return Math.min(node?.level ?? 0, DEEPEST_INDENT) * INDENT;
}

/** Only the rows in view are made, so that a large tree opens at once. */
function drawRows() {
  const { scrollTop, clientHeight } = byId("tree");
  const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - 5);
  const path = currentPath();
  const inView = rows.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 10);
  byId("rows").replaceChildren(...inView.map((node, offset) => drawRow(node, first + offset, path.has(node))));
}

/** @param {TreeNode} node @param {number} index @param {boolean} isOnPath */
function drawRow(node, index, isOnPath) {
  const choices = choicesOf(node);
  const isOpen = rows[index + 1] === choices[0];
  const guides = element("span", "guides");
  guides.style.width = `${indentOf(node)}px`;
  const fold = element("span", "fold", choices.length === 0 ? "" : isOpen ? "\u25BE" : "\u25B8");
  const label = texts[steps[node.first][2]].replace(/^(chose|started) /, "");
  const row = element(
    "div",
    `row${node.isAlive ? "" : " dead"}${isOnPath ? " on-path" : ""}`,
    guides,
    fold,
    ...withCode(label),
  );
  for (const [end, mark] of Object.entries(MARKS)) {
    if (node.ends.has(end)) {
      row.append(element("span", `mark ${end}`, mark));
    }
  }
  if (choices.length > 0) {
    row.setAttribute("aria-expanded", String(isOpen));
    const below = count(
      choices.reduce((sum, child) => sum + child.size, 0),
      "node",
    );
    if (!isOpen) {
      row.append(element("small", "", choices.some((child) => child.isAlive) ? below : `dead end, ${below}`));
    }
  }
  row.style.top = `${index * ROW_HEIGHT}px`;
  row.setAttribute("role", "treeitem");
  row.setAttribute("aria-level", String(node.level + 1));
  row.setAttribute("aria-selected", String(node === owners[stops[current]]));
  row.onclick = (event) => (event.target === fold ? toggle(node) : select(node));
  return row;
}

/** The boxes and the output, just after a step. @param {number} last */
function stateAt(last) {
  /** @type {Group[]} */
  let groups = [];
  /** @type {number[]} */
  const contents = [];
  /** What has happened to each box since the latest failure or choice. @type {Map<number, string>} */
  const touched = new Map();
  let output = "";
  for (let index = 0; index <= last; index++) {
    const [kind, , , details] = steps[index];
    const [first, second] = details;
    if (kind === "print") {
      output += texts[first];
    } else if (kind === "name") {
      const group = {
        name: texts[second],
        first,
        columns: details[2],
        isShared: details[3] === 1,
        original: details.slice(4),
      };
      const known = first < contents.length ? groups.findIndex((it) => it.first === first) : -1;
      groups[known < 0 ? groups.length : known] = group;
      group.original.forEach((content, offset) => (contents[first + offset] = content));
    } else if (kind === "forget") {
      groups = groups.filter((group) => group.first < first);
      contents.length = first;
    } else if (kind === "assign" || kind === "restore" || kind === "keep") {
      contents[first] = second;
      touched.set(first, kind);
    } else if (kind !== "fail" && kind !== "succeed") {
      touched.clear();
    }
  }
  return { groups, contents, touched, output };
}

/** @param {Group} group @param {number[]} contents @param {Map<number, string>} touched */
function drawGroup({ name, first, columns, isShared, original }, contents, touched) {
  const table = document.createElement("table");
  original.forEach((initial, offset) => {
    const content = texts[contents[first + offset]];
    const cell = (offset % columns === 0 ? table.insertRow() : table.rows[table.rows.length - 1]).insertCell();
    const asDot = original.length > 1 && (content === "true" || content === "false");
    cell.textContent = asDot ? (content === "true" ? "\u25CF" : "\u00B7") : content;
    cell.title = content;
    cell.className = `${touched.get(first + offset) ?? ""} ${contents[first + offset] === initial ? "original" : ""}`;
  });
  const kind = isShared ? "shared: failure leaves it alone" : "nonshared: failure puts it back";
  return element("figure", "", element("figcaption", "", element("code", "", name), element("small", "", kind)), table);
}

/** @param {number} stop */
function show(stop) {
  current = Math.max(0, Math.min(stop, stops.length - 1));
  const [kind, place, said] = steps[stops[current]];
  const [label, before, at, after] = places[place];
  // Steps that say nothing belong with the one before them.
  const { groups, contents, touched, output } = stateAt((stops[current + 1] ?? steps.length) - 1);

  byId("event").className = kind.replace(" ", "-");
  byId("event").replaceChildren(...withCode(texts[said]));
  byId("place").textContent = label;
  byId("source").replaceChildren(before, element("mark", "", at), after);
  byId("output").textContent = output.slice(-20000);
  byId("output").scrollTop = byId("output").scrollHeight;
  const shown =
    groups.length > SHOWN_GROUPS ? [...groups.slice(0, SHOWN_GROUPS / 2), ...groups.slice(-SHOWN_GROUPS / 2)] : groups;
  byId("boxes").replaceChildren(...shown.map((group) => drawGroup(group, contents, touched)));
  if (shown.length < groups.length) {
    byId("boxes").append(`and ${groups.length - shown.length} more`);
  }
  if (groups.length === 0) {
    byId("boxes").append("There are none at this step.");
  }
  byId("position").textContent = `step ${(current + 1).toLocaleString("en")} of ${stops.length.toLocaleString("en")}`;
  slider.value = String(current);
  byId("back").toggleAttribute("disabled", current === 0);
  byId("forward").toggleAttribute("disabled", current === stops.length - 1);

  listRows();
  const tree = byId("tree");
  const top = rows.indexOf(owners[stops[current]]) * ROW_HEIGHT;
  if (top < tree.scrollTop || top + ROW_HEIGHT > tree.scrollTop + tree.clientHeight) {
    tree.scrollTop = top - tree.clientHeight / 2;
  }
  drawRows();
  const left = indentOf(owners[stops[current]]);
  if (left < tree.scrollLeft || left > tree.scrollLeft + tree.clientWidth / 2) {
    tree.scrollLeft = left - tree.clientWidth / 3;
  }
}

/** Shows a node as it stood when it ended or forked. @param {TreeNode | undefined} node */
function select(node) {
  if (node) {
    show(stops.indexOf(node.last));
  }
}

/** @param {TreeNode} node */
function toggle(node) {
  node.isOpen = rows[rows.indexOf(node) + 1]?.parent !== node || rows[rows.indexOf(node) + 1].level === node.level;
  select(node);
}

function playOrPause() {
  clearInterval(timer);
  if (!timer && current === stops.length - 1) {
    show(0);
  }
  timer = timer
    ? 0
    : setInterval(() => (current < stops.length - 1 ? show(current + 1) : playOrPause()), PLAY_MILLISECONDS);
  byId("play").textContent = timer ? "Pause" : "Play";
}

const nextResult = () => select(nodes.find((node) => node.last > stops[current] && isResult(node)));
/** @param {number} by */
const moveRow = (by) => select(rows[rows.indexOf(owners[stops[current]]) + by]);

/** @type {Record<string, () => void>} */
const KEYS = {
  ArrowLeft: () => show(current - 1),
  ArrowRight: () => show(current + 1),
  ArrowUp: () => moveRow(-1),
  ArrowDown: () => moveRow(1),
  Home: () => show(0),
  End: () => show(stops.length),
  Enter: () => toggle(owners[stops[current]]),
  " ": playOrPause,
  n: nextResult,
};

buildTree();
const mainRoot = nodes.find((node) => steps[node.first][0] === "start") ?? nodes[0];
document.title = byId("title").textContent = `The search of ${title}`;
const times = (/** @type {string} */ wanted) => steps.filter(([kind]) => kind === wanted).length;
byId("summary").textContent = `${count(times("choose"), "choice")}, ${count(times("fail"), "failure")}. ${summary}`;
if (stops.length > 0) {
  slider.max = String(stops.length - 1);
  slider.oninput = () => show(Number(slider.value));
  byId("back").onclick = KEYS.ArrowLeft;
  byId("forward").onclick = KEYS.ArrowRight;
  byId("play").onclick = playOrPause;
  byId("result").onclick = nextResult;
  byId("tree").onscroll = window.onresize = drawRows;
  document.onkeydown = (event) => {
    const pressesButton = event.target instanceof HTMLButtonElement && (event.key === " " || event.key === "Enter");
    if (!Object.hasOwn(KEYS, event.key) || pressesButton || event.altKey || event.ctrlKey || event.metaKey) {
      return;
    }
    event.preventDefault();
    KEYS[event.key]();
  };
  show(stops.indexOf(mainRoot.first));
}

export {};
