import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import accessibility from "eslint-plugin-jsx-a11y";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

const NO_MARKUP = "Names and logs come from users: show them as text.";

export default defineConfig({ ignores: ["dist"] }, js.configs.recommended, {
  files: ["src/**/*.{ts,tsx}"],
  extends: [
    typescript.configs.strictTypeChecked,
    hooks.configs.flat.recommended,
    accessibility.flatConfigs.recommended,
  ],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "no-restricted-syntax": [
      "error",
      { selector: "JSXAttribute[name.name='dangerouslySetInnerHTML']", message: NO_MARKUP },
      {
        selector: "MemberExpression[property.name=/^(inner|outer|insertAdjacent)HTML$/]",
        message: NO_MARKUP,
      },
    ],
  },
});
