// What the extension makes of a marked line. Colours come from VS Code's own tokenizer and grammars, with no window.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { test } from "node:test";

import { startOfNextLine } from "../../src/vscode/marks.js";
import { root } from "./tools.js";

const VSCODE = path.join(root, "target/code-server/share/code-server/lib/vscode");
const EXTENSIONS = [`${VSCODE}/extensions/html`, `${VSCODE}/extensions/markdown-basics`, `${root}/src/vscode`];

const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
const require = createRequire(`${VSCODE}/`);
const [textmate, oniguruma] = [require("vscode-textmate"), require("vscode-oniguruma")];
const grammars = EXTENSIONS.flatMap((folder) =>
  readJson(`${folder}/package.json`).contributes.grammars.map((it) => ({ ...it, path: path.join(folder, it.path) })),
);
await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));

/** Loads only what `scope` asks for, as the editor does when such a document is the first to be opened. */
function load(scope) {
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async (name) => grammars.filter((it) => it.scopeName === name).map((it) => readJson(it.path))[0],
    getInjections: (name) => grammars.filter((it) => it.injectTo?.includes(name)).map((it) => it.scopeName),
  });
  return registry.loadGrammar(scope);
}

const loaded = {};

/** Each stretch of `document`, with its scopes. */
async function tokens(scope, document) {
  const grammar = await (loaded[scope] ??= load(scope));
  let state = textmate.INITIAL;
  return document.split("\n").flatMap((line) => {
    const read = grammar.tokenizeLine(line, state);
    state = read.ruleStack;
    return read.tokens.map(({ startIndex, endIndex, scopes }) => ({ text: line.slice(startIndex, endIndex), scopes }));
  });
}

const ofKind = (found, kind) => found.filter(({ scopes }) => scopes.at(-1).startsWith(kind)).map(({ text }) => text);

test("words are cut as the compiler cuts them", async () => {
  const found = await tokens("source.astarte", `Let Letter = fall all' ?or_ _f_ 'a' x' "\\" If" %If %% Let\n%"If`);
  assert.deepEqual(ofKind(found, "keyword.control"), ["Let", "%If"]);
  assert.deepEqual(ofKind(found, "string").join("|"), `'a'|"| If|"|%"If`);
  assert.deepEqual(ofKind(found, "comment"), ["%% Let"]);
});

test("a marked line is coloured wherever it stands, and what follows is coloured as without it", async () => {
  const code = `%+ Let a = x<y and *b [c \`d "<!-- <script>`;
  const html = ["<pre>\n@\n</pre>", "<pre>@\n%+ x</pre>", "<pre>\n%+ x\n@</pre>", "<p class=a><b>@</b></p>", "a<br>@"];
  const fences = ["```\n@\n```", "~~~text\n@\n~~~", "- a\n\n  ```\n  @\n  ```"];
  const markdown = ["@", "text\n@", "    @", "> @", "> 1. @", ...fences];
  const formats = [
    ["text.html.derivative", html, '<p title="a">If</p>'],
    ["text.html.markdown", [...markdown, ...html], "# If\n\n*If*"],
  ];
  for (const [scope, frames, prose] of formats) {
    const alone = await tokens(scope, prose);
    for (const frame of frames) {
      const found = await tokens(scope, `${frame.replace("@", code)}\n\n${prose}`);
      assert.deepEqual(ofKind(found, "keyword.control"), ["Let", "and"], frame);
      assert.deepEqual(found.slice(-alone.length), alone, frame);
    }
  }
});

test("entities, tags and chunks in code are known", async () => {
  const found = await tokens("text.html.derivative", "%+ <b>Let</b> &quot;If&quot; &lt;&lt;If so&gt;&gt; <<do it>>");
  assert.deepEqual(ofKind(found, "keyword.control"), ["Let"]);
  assert.deepEqual(ofKind(found, "entity.name.function"), ["&lt;&lt;If so&gt;&gt;", "<<do it>>"]);
});

test("a mark that is only mentioned colours nothing", async () => {
  const prose = 'a %+ Let\n\n`%+ Let`\n\n%+v Let\n\n<code>%+</code> Let\n\n<!--\n%+ Let\n-->\n\n<p title="%+ Let">';
  for (const scope of ["text.html.derivative", "text.html.markdown"]) {
    assert.deepEqual((await tokens(scope, prose)).filter(({ scopes }) => scopes.join().includes("astarte")), []);
  }
});

test("a new line starts as the one before did", () => {
  const cases = [
    ["%+   a|", "%+   "],
    ["%+|", "%+ "],
    ["%+| a", "%+"],
    ["\t%+\ta|", "\t%+\t"],
    ["> > %+ a|", "> > %+ "],
    ["> 10. %+ a|", ">     %+ "],
    ["  <pre><code>%+  a|</code></pre>", "%+  "],
    ["  <p>%+&nbsp;&nbsp;a<br>|", "  %+&nbsp;&nbsp;"],
    ['%+ %"<p>a</p>|', "%+ "],
    ["> |%+ a", "> "],
    ["%+ a|%+ b", ""],
    ["%+ a</pre>|", undefined],
    ["%|+ a", undefined],
    ["a %+ b|", undefined],
    ["- a|", undefined],
  ];
  for (const [line, start] of cases) {
    assert.equal(startOfNextLine(...line.split("|")), start, line);
  }
});
