import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "runs/"] },
  js.configs.recommended,
  {
    files: ["js_patches/**", "game/**"],
    languageOptions: {
      // Each script is bundled inside a function of its own.
      sourceType: "commonjs",
      globals: { ...globals.browser, dinolab: "readonly", Runner: "readonly" },
    },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-eval": "error",
      "no-new-func": "error",
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
];
