// The picture of the whole search: which part of it is in view, and what the pointer does there.
import { isAside, root } from "./data.js";
import { byId, clamp } from "./dom.js";
import { Drawing, layOut, pointOf } from "./drawing.js";
import { contextOf, nameOf, outcomeOf } from "./labels.js";

/** @typedef {import("./data.js").TreeNode} TreeNode */

/** In pixels: the margin, the most that a leaf and a level take, and how far a pointer moves before it drags. */
const MARGIN = 20;
const WIDEST_LEAF = 90;
const TALLEST_LEVEL = 44;
const DRAG = 5;

export class Picture {
  #canvas = /** @type {HTMLCanvasElement} */ (byId("picture"));
  #current = root;
  #levels = layOut(false);
  #zoom = 1;
  /** The point of the tree that is in the middle of the picture, in shares of its width and height. */
  #middle = { x: 0.5, y: 0.5 };
  /** @type {import("./drawing.js").Figure[]} */
  #figures = [];
  #isDue = false;

  /** @param {(node: TreeNode) => void} select */
  constructor(select) {
    const canvas = this.#canvas;
    new ResizeObserver(() => this.redraw()).observe(canvas);
    /** @type {{x: number, y: number, hasDragged: boolean} | undefined} */
    let press;
    canvas.onpointerdown = ({ offsetX: x, offsetY: y, pointerId }) => {
      press = { x, y, hasDragged: false };
      canvas.setPointerCapture(pointerId);
    };
    canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
      if (!press) {
        const node = this.#nodeAt(x, y);
        canvas.title = node ? [nameOf(node), contextOf(node), outcomeOf(node)].filter(Boolean).join("\n") : "";
      } else if (press.hasDragged || Math.hypot(x - press.x, y - press.y) > DRAG) {
        this.#pan(press.x - x, press.y - y);
        press = { x, y, hasDragged: true };
      }
    };
    canvas.onpointerup = ({ offsetX, offsetY }) => {
      const node = press && !press.hasDragged && this.#nodeAt(offsetX, offsetY);
      press = undefined;
      if (node) {
        select(node);
      }
    };
    canvas.onpointercancel = () => (press = undefined);
    // Until the picture has been clicked, the wheel scrolls the page as it does elsewhere.
    canvas.onwheel = (event) => {
      if (event.ctrlKey || document.activeElement === canvas) {
        event.preventDefault();
        this.zoom(2 ** clamp(-event.deltaY / 150, -1, 1), { x: event.offsetX, y: event.offsetY });
      }
    };
  }

  /** @param {TreeNode} current */
  show(current) {
    if (isAside(current) !== isAside(this.#current)) {
      this.#levels = layOut(isAside(current));
    }
    this.#current = current;
    const view = this.#view();
    const { x, y } = pointOf(current, view);
    this.#pan(x < 0 || x > view.width ? x - view.width / 2 : 0, y < 0 || y > view.height ? y - view.height / 2 : 0);
  }

  /** Leaves one point of the picture where it is. @param {number} factor 0 shows the whole. */
  zoom(factor, fixed = pointOf(this.#current, this.#view())) {
    const before = this.#view();
    const [wide, tall] = [(WIDEST_LEAF * root.width) / before.width, (TALLEST_LEVEL * this.#levels) / before.height];
    this.#zoom = clamp(this.#zoom * factor, 1, Math.max(1, wide, tall));
    const after = this.#view();
    this.#pan(
      after.x + ((fixed.x - before.x) / before.leaf) * after.leaf - fixed.x,
      after.y + ((fixed.y - before.y) / before.level) * after.level - fixed.y,
    );
  }

  redraw() {
    if (!this.#isDue) {
      this.#isDue = true;
      requestAnimationFrame(() => this.#draw());
    }
  }

  /** @param {number} right @param {number} down In pixels. */
  #pan(right, down) {
    const view = this.#view();
    this.#middle = {
      x: (view.width / 2 + right - view.x) / (root.width * view.leaf),
      y: (view.height / 2 + down - view.y) / (this.#gaps() * view.level),
    };
    this.redraw();
  }

  #gaps() {
    return Math.max(1, this.#levels - 1);
  }

  /** @returns {import("./drawing.js").View} */
  #view() {
    const [width, height] = [this.#canvas.clientWidth, this.#canvas.clientHeight].map((it) => Math.max(it, 3 * MARGIN));
    const leaf = Math.min(WIDEST_LEAF, ((width - 2 * MARGIN) / root.width) * this.#zoom);
    const level = Math.min(TALLEST_LEVEL, ((height - 2 * MARGIN) / this.#gaps()) * this.#zoom);
    /** Where the tree starts, if no more than the margin is to show beyond it. @type {(...sizes: number[]) => number} */
    const corner = (room, size, middle) =>
      size <= room - 2 * MARGIN ? (room - size) / 2 : clamp(room / 2 - middle * size, room - MARGIN - size, MARGIN);
    const [x, y] = [
      corner(width, root.width * leaf, this.#middle.x),
      corner(height, this.#gaps() * level, this.#middle.y),
    ];
    return { width, height, x, y, leaf, level };
  }

  #draw() {
    this.#isDue = false;
    const [view, pen] = [this.#view(), /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"))];
    Object.assign(this.#canvas, { width: view.width * devicePixelRatio, height: view.height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    const drawing = new Drawing(view, this.#current);
    // A canvas knows nothing of the theme, so it takes each colour from an element.
    drawing.paint(pen, (style) => getComputedStyle(byId(`colour-${style}`)).color);
    this.#figures = drawing.figures;
    byId("zoom").textContent = `${this.#zoom < 10 ? Number(this.#zoom.toFixed(1)) : Math.round(this.#zoom)}\u00D7`;
  }

  /** The nearest node or shape. A diamond is small, so it counts as nearer than it is. @param {number} x @param {number} y */
  #nodeAt(x, y) {
    /** @type {TreeNode | undefined} */
    let nearest;
    let least = 3 * MARGIN;
    for (const figure of this.#figures) {
      const below = clamp(y - figure.y, 0, figure.height);
      const half = figure.height && (figure.width / 2) * (below / figure.height);
      const gap = Math.hypot(Math.max(0, Math.abs(x - figure.x) - half), y - figure.y - below);
      const distance = gap - (figure.node.isPicked ? DRAG : 0);
      if (distance < least) {
        [nearest, least] = [figure.node, distance];
      }
    }
    return nearest;
  }
}
