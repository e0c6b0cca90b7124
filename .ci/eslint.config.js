import css from "@eslint/css";
import js from "@eslint/js";
import globals from "globals";

export default [
  { files: ["**/*.js"], ...js.configs.recommended, languageOptions: { globals: globals.browser } },
  {
    files: ["**/*.css"],
    language: "css/css",
    ...css.configs.recommended,
    rules: {
      ...css.configs.recommended.rules,
      // The pages join these files, and share the variables of one.
      "css/no-invalid-properties": ["error", { allowUnknownVariables: true }],
      // The newer properties only refine printing and looks.
      "css/use-baseline": "off",
    },
  },
];
