import js from "@eslint/js";
import globals from "globals";

// Paths start at the repository's root, where `npm run lint` runs ESLint.
export default [
  js.configs.recommended,
  {
    files: ["src/**/*.js"],
    languageOptions: { globals: globals.browser, sourceType: "script" },
    // These files are joined into one, so it is tsc that checks the names which they share.
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
  { files: ["packaging/*.js"], languageOptions: { globals: globals.node, sourceType: "commonjs" } },
  { files: ["tests/**/*.js", "benches/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
