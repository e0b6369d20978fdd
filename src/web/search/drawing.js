// Draws the tree. Each leaf is as wide as any other, so a subtree's width is the number of threads that ended in it.
// What is too small to tell apart is drawn as one shape, so a frame's cost depends little on the size of the search.
import { aside, FLAG, nodes, root, total } from "./data.js";
import { clamp } from "./dom.js";
import { nameOf } from "./labels.js";

/** @typedef {import("./data.js").TreeNode} TreeNode */
/** @typedef {import("./data.js").Fate} Fate */
/**
 * The size of the picture, where the tree's corner is, and the size of a leaf and of a level, all in pixels.
 * @typedef {{width: number, height: number, x: number, y: number, leaf: number, level: number}} View
 * @typedef {{node: TreeNode, x: number, y: number, width: number, height: number}} Figure A node, or a triangle under it.
 */

/** Narrower neighbours are drawn as one. */
const NARROWEST = 2;
/** With leaves this wide, dead subtrees show their nodes. So they do if they take this share of the picture. */
const ROOMY_LEAF = 5;
const WIDE_SHARE = 0.3;
/** The top-level values get at most this share, unless the reader is in them. */
const ASIDE_SHARE = 0.1;
const NARROWEST_LABEL = 36;
/** A shape for several nodes shows the first of these that any of them has. @type {Fate[]} */
const FATES = ["picked", "unfinished", "effect", "plain", "dead"];

/** Gives each node its place from left to right, and the tree's number of levels. @param {boolean} isInAside */
export function layOut(isInAside) {
  const asideLeaves = aside?.leaves ?? 0;
  const shrunk = aside?.work ? Math.min(1, (ASIDE_SHARE * (root.leaves - asideLeaves) + 0.5) / asideLeaves) : 0;
  for (const node of nodes) {
    node.width = node.leaves * (aside && node.isPreparation && !isInAside ? shrunk : 1);
  }
  root.width = root.children.reduce((sum, child) => sum + child.width, 0) || 1;
  for (const node of nodes) {
    node.children.reduce((left, child) => (child.left = left) + child.width, node.left);
  }
  return root.children.reduce(
    (most, node) => (node === aside && !isInAside ? most : Math.max(most, node.height + 1)),
    1,
  );
}

/** @param {TreeNode} node @param {View} view */
export const pointOf = (node, view) => ({
  x: view.x + (node.left + node.width / 2) * view.leaf,
  y: view.y + (node.level - 1) * view.level,
});

export class Drawing {
  /** What has been drawn, for a click to find. @type {Figure[]} */
  figures = [];
  /** By style. @type {Record<string, Path2D>} */
  #edges = {};
  /** @type {Record<string, Path2D>} */
  #backdrops = {};
  /** @type {Record<string, Path2D>} */
  #shapes = {};
  /** @type {Record<string, Path2D>} */
  #dots = {};
  #view;
  #current;
  #path;
  /** Where several levels share a row of pixels, only one in this many is drawn. */
  #stride;

  /** @param {View} view @param {TreeNode} current */
  constructor(view, current) {
    this.#view = view;
    this.#current = current;
    this.#path = current.path();
    this.#stride = Math.ceil(1 / view.level);
    const waiting = [root];
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      for (const run of this.#runsBelow(node)) {
        if (this.#add(run)) {
          waiting.push(run[0]);
        }
      }
    }
  }

  /** @param {CanvasRenderingContext2D} pen @param {(style: string) => string} colourOf */
  paint(pen, colourOf) {
    /** @param {Record<string, Path2D>} paths @param {number} alpha @param {"fill" | "stroke"} how */
    const paintAll = (paths, alpha, how) => {
      for (const style of [...FATES.toReversed(), "back"].filter((it) => paths[it])) {
        pen.globalAlpha = alpha;
        pen.fillStyle = pen.strokeStyle = colourOf(style);
        pen.lineWidth = style === "picked" ? 1.5 : 1;
        pen[how](paths[style]);
      }
    };
    paintAll(this.#backdrops, 0.13, "fill");
    paintAll(this.#shapes, 0.5, "fill");
    paintAll(this.#edges, 0.6, "stroke");
    this.#paintPath(pen, colourOf("lit"));
    paintAll(this.#dots, 1, "fill");
    this.#paintLabels(pen, colourOf("ink"), colourOf("paper"));
  }

  /** The children that are in view, with narrow neighbours together. @param {TreeNode} node */
  #runsBelow(node) {
    const { x, leaf, width } = this.#view;
    /** @type {TreeNode[][]} */
    const runs = [];
    let runWidth = Infinity;
    for (const child of node.children) {
      const [left, own] = [x + child.left * leaf, child.width * leaf];
      if (own > 0 && left + own >= 0 && left <= width) {
        const standsAlone = own >= NARROWEST || this.#path.has(child);
        if (standsAlone || runWidth >= NARROWEST) {
          runs.push([]);
          runWidth = 0;
        }
        runs[runs.length - 1].push(child);
        runWidth += standsAlone ? Infinity : own;
      }
    }
    return runs;
  }

  /** Adds one node or several neighbours. True if what is below is still to be added. @param {TreeNode[]} run */
  #add(run) {
    const view = this.#view;
    const fate = FATES.find((it) => run.some((node) => node.fate === it)) ?? "plain";
    const node = run.find((it) => it.fate === fate) ?? run[0];
    const width = run.reduce((sum, it) => sum + it.width, 0) * view.leaf;
    const [x, { y }] = [view.x + run[0].left * view.leaf + width / 2, pointOf(node, view)];
    const depth = run.reduce((most, it) => Math.max(most, it.height), 0) * view.level;
    const isOnPath = this.#path.has(node);
    const isBarren =
      (fate === "dead" || fate === "effect") && view.leaf < ROOMY_LEAF && width < WIDE_SHARE * view.width;
    const isNarrow = run.length > 1 || width < NARROWEST;
    const isClosed = node.kind === "rest" || node.isOneStep || (!isOnPath && (isBarren || isNarrow || node === aside));
    const opens = !isClosed && y < view.height;
    const standsOut = node.isPicked || (isClosed && Math.max(width, depth) >= NARROWEST);
    if (!standsOut && (node.level % this.#stride !== 0 || y < -view.level)) {
      return opens;
    }
    if (node.parent && node.parent !== root) {
      const above = pointOf(node.parent, view);
      trace(this.#edges, fate, [above.x, above.y, x, y]);
    }

    const isDeadEnd = fate === "dead" && node.parent?.fate !== "dead" && view.leaf >= ROOMY_LEAF;
    const style = node === aside ? "plain" : fate;
    const isTriangle = (isClosed || isDeadEnd) && (depth > 0 || node.kind === "rest");
    const height = node === aside ? Math.min(depth, view.height - 2 * Math.abs(y)) : depth || view.level / 2;
    if (isTriangle) {
      this.#shape({ node, x, y, width, height }, style, isClosed && !node.isOneStep);
    }
    this.figures.push({ node, x, y, width, height: isClosed && isTriangle ? height : 0 });
    if (isClosed && style === "picked" && node.firstPicked) {
      const first = node.firstPicked;
      const bottom = pointOf(first, view).y + (first.kind === "rest" ? first.height * view.level : 0);
      this.#diamond(x, bottom);
      this.figures.push({ node: first, x, y: bottom, width: 0, height: 0 });
    }
    if (node.kind !== "rest" && !(isClosed && isTriangle && isNarrow)) {
      this.#dot(node, x, y, clamp(Math.min(width, view.level) / 3, 1, 4));
    }
    return opens;
  }

  /**
   * A triangle that stands for the nodes below one, or else a pale shape for where they are, with shoulders to take them in.
   * @param {Figure} figure @param {string} style @param {boolean} isSolid
   */
  #shape({ x, y, width, height }, style, isSolid) {
    const half = Math.max(width * 0.48, 0.5);
    const [left, right] = [x - half, x + half];
    if (isSolid) {
      trace(this.#shapes, style, [x, y, right, y + height, left, y + height]);
    } else {
      const [shoulder, bottom] = [y + this.#view.level * 0.8, y + height + 5];
      trace(this.#backdrops, style, [x, y, right, shoulder, right, bottom, left, bottom, left, shoulder]);
    }
  }

  /** @param {TreeNode} node @param {number} x @param {number} y @param {number} size */
  #dot(node, x, y, size) {
    if (node.isPicked) {
      this.#diamond(x, y);
    } else if (node.kind === "choice") {
      const style = node.flags & FLAG.printed ? "effect" : node.children.length > 0 ? "plain" : node.fate;
      const path = (this.#dots[style] ??= new Path2D());
      const radius = style === "effect" ? Math.max(size, 2.5) : size * 0.8;
      path.moveTo(x + radius, y);
      path.arc(x, y, radius, 0, 2 * Math.PI);
    } else {
      (this.#dots[node.kind === "recall" ? "back" : "plain"] ??= new Path2D()).rect(
        x - size,
        y - size,
        2 * size,
        2 * size,
      );
    }
  }

  /** @param {number} x @param {number} y */
  #diamond(x, y) {
    const size = total("picked") > this.#view.width / 4 && this.#view.leaf < ROOMY_LEAF ? 3 : 6;
    trace(this.#dots, "picked", [x, y - size, x + size, y, x, y + size, x - size, y]);
  }

  /** @param {CanvasRenderingContext2D} pen @param {string} colour */
  #paintPath(pen, colour) {
    const points = [...this.#path]
      .filter((node, index) => node !== root && index % this.#stride === 0)
      .map((node) => pointOf(node, this.#view));
    const here = pointOf(this.#current, this.#view);
    Object.assign(pen, { globalAlpha: 1, strokeStyle: colour, lineWidth: 3, lineJoin: "round" });
    pen.beginPath();
    points.forEach(({ x, y }) => pen.lineTo(x, y));
    pen.moveTo(here.x + 8, here.y);
    pen.arc(here.x, here.y, 8, 0, 2 * Math.PI);
    pen.stroke();
  }

  /** @param {CanvasRenderingContext2D} pen @param {string} ink @param {string} paper */
  #paintLabels(pen, ink, paper) {
    Object.assign(pen, { font: "11px system-ui, sans-serif", textAlign: "center", fillStyle: ink, strokeStyle: paper });
    const roomy = this.figures.filter(({ node, width }) => width >= NARROWEST_LABEL && node.kind !== "rest");
    for (const { node, x, y, width } of this.#view.level >= 20 ? roomy : []) {
      const name = nameOf(node);
      if (name.length < 40 && pen.measureText(name).width < (node === aside ? 2 * x : width - 4)) {
        pen.strokeText(name, x, y - 7);
        pen.fillText(name, x, y - 7);
      }
    }
  }
}

/** Adds a line through some points. @param {Record<string, Path2D>} paths @param {string} style @param {number[]} xys */
function trace(paths, style, xys) {
  const path = (paths[style] ??= new Path2D());
  path.moveTo(xys[0], xys[1]);
  for (let index = 2; index < xys.length; index += 2) {
    path.lineTo(xys[index], xys[index + 1]);
  }
}
