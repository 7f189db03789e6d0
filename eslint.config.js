import { readdirSync } from "node:fs";
import css from "@eslint/css";
import js from "@eslint/js";
import compat from "@mdn/browser-compat-data" with { type: "json" };
import globals from "globals";

const OLDEST_BROWSERS = { safari: 16, safari_ios: 16, chrome: 110, firefox: 115 };

// A linter cannot tell an object's type, so members are refused by name. A name is refused if it is
// too new on one of these types, and all of the oldest browsers support it on none of them.
const { api, javascript } = compat;
const TYPES = [
  ...["Array", "Iterator", "JSON", "Map", "Math", "Object", "Promise", "RegExp", "Set", "String"],
  ...["AbortSignal", "Blob", "CanvasRenderingContext2D", "Clipboard", "Document", "Element"],
  ...["HTMLCanvasElement", "HTMLElement", "HTMLInputElement", "PointerEvent"],
  ...["Response", "URL", "URLSearchParams", "Window"],
].map((name) => javascript.builtins[name] ?? api[name]);

function isTooNew({ __compat: { support } }) {
  return Object.entries(OLDEST_BROWSERS).some(([browser, oldest]) => {
    const versions = [support[browser]].flat().filter((entry) => !entry.prefix && !entry.flags);
    return !versions.some(
      ({ version_added: added }) => Number(String(added).replace("≤", "")) <= oldest,
    );
  });
}

function tooNewNames(features) {
  const named = features.filter(([, feature]) => feature.__compat);
  const names = (wanted) =>
    named
      .filter(([, feature]) => isTooNew(feature) === wanted)
      .map(([name]) => name.replace("_static", ""));
  const supported = new Set(names(false));
  return [...new Set(names(true))].filter((name) => !supported.has(name));
}

const message = "Safari 16, Chrome 110 or Firefox 115 lacks it.";
const newMembers = tooNewNames(TYPES.flatMap(Object.entries));
const newInNavigator = tooNewNames(Object.entries(api.Navigator));
const newGlobals = tooNewNames([api, api.Window, javascript.builtins].flatMap(Object.entries));

// A view imports only from its own folder and from lib/, and lib/ imports from no view.
const views = readdirSync(new URL("static/js", import.meta.url), { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && entry.name !== "lib")
  .map((entry) => entry.name);

function importRule(folder) {
  const others = views.filter((view) => view !== folder);
  const regex = `^(\\.\\./)+((${others.join("|")})/|main\\.js|embed\\.js)`;
  const patterns = [{ regex, message: "Move what several views share into lib/." }];
  return {
    files: [`static/js/${folder}/**/*.js`],
    rules: { "no-restricted-imports": ["error", { patterns }] },
  };
}

export default [
  {
    files: ["**/*.js"],
    languageOptions: { ecmaVersion: 2022, globals: globals.browser },
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-globals": ["error", ...newGlobals.map((name) => ({ name, message }))],
      "no-restricted-properties": [
        "error",
        { property: "innerHTML", message: "Users' text must stay text: use el()." },
        ...newMembers.map((property) => ({ property, message })),
        ...newInNavigator.map((property) => ({ object: "navigator", property, message })),
      ],
    },
  },
  ...["lib", ...views].map(importRule),
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      "css/no-invalid-at-rules": "error",
      // What every browser could do by 2022, the year of Safari 16.
      "css/use-baseline": [
        "error",
        {
          available: 2022,
          // Safari 16 draws outlines with square corners, and needs the -webkit- form of user-select.
          allowProperties: ["outline", "accent-color", "user-select"],
        },
      ],
    },
  },
];
