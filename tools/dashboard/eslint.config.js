import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

// Names from devices, scripts and files must stay text.
const asMarkup = "innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML";

export default defineConfig(js.configs.recommended, typescript.configs.strict, {
  plugins: { "react-hooks": hooks },
  rules: {
    "react-hooks/rules-of-hooks": "error",
    "react-hooks/exhaustive-deps": "error",
    "no-restricted-syntax": [
      "error",
      {
        selector: `:matches(Identifier, JSXIdentifier)[name=/^(${asMarkup})$/]`,
        message: "Render it as text.",
      },
    ],
  },
});
