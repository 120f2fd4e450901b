import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    // The scripts are joined into one; comments in each say what it gives and takes.
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": ["error", { destructuring: "all" }] },
  },
  { files: ["tests/**/*.mjs"], languageOptions: { sourceType: "module", globals: globals.node } },
];
