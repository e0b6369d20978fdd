// Paths here start from the repository's root, where `npm run lint` runs eslint.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "_book/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", curly: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["src/lsp/vscode/*.js"], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ["src/**/*.js"], ignores: ["src/lsp/**"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["src/weave/playground/modules/*.js"], languageOptions: { sourceType: "module" } },
  { files: ["lang/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
