import js from "@eslint/js";
import globals from "globals";

// Paths start at the repository's root, where `npm run lint` runs ESLint.
export default [
  js.configs.recommended,
  { files: ["src/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
