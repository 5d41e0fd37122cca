"use strict";

const { configs } = require("@eslint/js");
const globals = require("globals");

const FOR_NODE = ["tests/lint/*.js", "tests/core/reference/*.js"];
// hosts/browser/scripts.py joins the modules, and knows only the plainest imports and exports.
const CANNOT_BE_JOINED = [
  "ExportDefaultDeclaration",
  "ExportAllDeclaration",
  "ExportSpecifier",
  "ExportNamedDeclaration > VariableDeclaration[kind!='const']",
  "ExportNamedDeclaration > VariableDeclaration[declarations.length>1]",
  "ExportNamedDeclaration > VariableDeclaration > VariableDeclarator[id.type!='Identifier']",
  "ImportDefaultSpecifier",
  "ImportNamespaceSpecifier",
  "ImportDeclaration[specifiers.length=0]",
  "ImportExpression",
];

module.exports = [
  configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { ignores: FOR_NODE, languageOptions: { globals: globals.browser } },
  { files: FOR_NODE, languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: ["tests/**/*.js"], languageOptions: { globals: { OPTIONS: "readonly" } } },
  {
    files: ["resources/**/*.js"],
    rules: { "no-restricted-syntax": ["error", ...CANNOT_BE_JOINED] },
  },
];
