import js from "@eslint/js";
import globals from "globals";

const MARKUP = "/^(innerHTML|outerHTML|insertAdjacentHTML|srcdoc|setHTMLUnsafe|createContextualFragment)$/";

export default [
  { ignores: ["**/target/", "**/.venv/", "**/src/vendor/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-var": "error",
      "no-eval": "error",
    },
  },
  { languageOptions: { globals: { ...globals.browser } } },
  { ignores: ["**/console/src/**"], languageOptions: { globals: { ...globals.node } } },
  {
    files: ["**/src/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: `Identifier[name=${MARKUP}]`, message: "Users' text stays text: build elements with h()." },
      ],
    },
  },
];
