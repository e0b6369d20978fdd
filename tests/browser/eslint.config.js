// Paths here start from the repository's root, where `npm run lint` runs eslint.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "_book/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", curly: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["src/vscode/*.js"], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ["src/web/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
