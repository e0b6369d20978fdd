// The exercises that the tests hand out, and a student's answers to them.
import fs from "node:fs";
import path from "node:path";

import { astarte, root, scratch, write } from "./support.js";

const HOLE = /%% YOUR CODE HERE.*/;

/** For each exercise: its folder and document, and the code for each hole. */
export const EXERCISES = {
  nqueens: {
    folder: "examples/nqueens",
    document: "nqueens.ast.html",
    holes: [
      "Define attacked?(?i, ?j, ?board) =\n  someSatisfy occupied? [row i board, column j board, diagLR (i, j) board, diagRL (i, j) board]\n%Define",
      "Define PlaceQueens(?board). =\n  For ?i from 1 _upto_ nrows board do\n    Let j = each(1 _upto_ ncols board).\n" +
        "    {0<j and not attacked?(i, j, board)} %% <b> & ♛\n    Assign board#(i, j) := true.\n  %For\n%Define",
      "PlaceQueens board. PrintBoard board. Increment found.",
    ],
  },
  sums: {
    folder: "tests/browser/exercises/sums",
    document: "sums.ast.md",
    holes: [
      "%% Déjà vu\nDefine\n  case total [] = 0\n  case total(?x :: ?xs) = x + total xs\n%Define",
      "<<search>>\n\n<<search>>=\nDefine\n  case summing(?t, []) = [] | {t == 0}\n" +
        "  case summing(?t, ?x :: ?xs) = Stream x :: summing(t - x, xs) then summing(t, xs) %Stream\n%Define",
    ],
  },
  tags: {
    folder: "tests/browser/exercises/tags",
    document: "tags.html",
    holes: ['Define bold ?text =\n  "<b>" ++ text ++ "</b>" %% é\n%Define'],
  },
};

/** Hands an exercise out, with its document as Windows would have saved it. Gives the path of its page. */
export function assign(name) {
  const { folder, document } = EXERCISES[name];
  fs.cpSync(path.join(root, folder), path.join(scratch, name), { recursive: true });
  if (name !== "nqueens") {
    const text = fs.readFileSync(path.join(scratch, name, document), "utf8");
    write(`${name}/${document}`, Buffer.from(text.replaceAll("\n", "\r\n"), "latin1"));
  }
  astarte("assign", name, "--out", `${name}-release`);
  return `${name}-release/${name}-handout.html`;
}

export const filled = (code, answer) => code.replace(HOLE, () => answer);

/** What `astarte grade` says of a file, as in "3 / 5". */
export function score(exercise, file) {
  return astarte("grade", exercise, file).match(/Score: ([\d.]+ \/ [\d.]+)/)[1];
}

const nested = (depth, opening, closing) => `Execute Writeln[$(${opening.repeat(depth)}7${closing.repeat(depth)})]. %Execute`;

/** Programs that ask the most of a worker's stack, each with what it shows. */
export const DEEPEST = [
  [nested(250, "(", ")"), /^7\n/],
  [nested(250, "If true then ", " else 0 %If"), /^7\n/],
  [nested(250, "Try Let a = 1. {a > 0} then ", " else 0 %Try"), /^7\n/],
  [nested(250, "[: ", " :]"), /^\[+7\]+\n/],
  [nested(5000, "(", ")"), /nest/],
];
