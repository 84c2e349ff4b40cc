import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["web/wasm_exec.js"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { files: ["web/**"], languageOptions: { globals: { ...globals.browser, Go: "readonly" } } },
  { files: ["test/**"], languageOptions: { globals: globals.node } },
  { files: ["test/page.test.js"], languageOptions: { globals: globals.browser } },
];
