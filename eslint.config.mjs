import js from "@eslint/js";
import imports from "eslint-plugin-import-x";
import globals from "globals";

export default [
  { ignores: [".venv/", "runs/"] },
  js.configs.recommended,
  {
    files: ["js_patches/**/*.js", "game/**/*.js", "tests/**/*.js"],
    plugins: { "import-x": imports },
    languageOptions: { globals: { ...globals.browser, Runner: "readonly" } },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-eval": "error",
      "no-new-func": "error",
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "insertAdjacentHTML" }],
      "import-x/named": "error",
      "import-x/namespace": "error",
      "import-x/no-cycle": "error",
      // Tests import by the names in a page's import map.
      "import-x/no-unresolved": ["error", { ignore: ["^js_patches/"] }],
    },
  },
];
