// Turns a case's snippet into a function in the source's scope.
"use strict";

const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { isTypeScript } = require("./formats.cjs");
const { helpers } = require("./spies.cjs");
const { edited, parse, tokens } = require("./syntax.cjs");
const { compile, importedNames } = require("./typescript.cjs");

/** @typedef {import("./syntax.cjs").Node} Node */
/** @typedef {import("./instrument.cjs").Scope} Scope */
/** @typedef {{receiver: <T>(value: T) => T, args: (values: unknown[]) => unknown[]}} Observer */

/** What stack traces call a snippet. */
const SCRIPT = "/unmoved/case.js";
const OPTIONS = { allowAwaitOutsideFunction: true, preserveParens: true };

/**
 * Makes the snippet return its last expression, and show that call's receiver and arguments to `__case__`.
 * @param {string} code
 * @param {string} source
 * @returns {string}
 */
function rewrite(code, source) {
  let program;
  try {
    program = parse(code, OPTIONS);
  } catch (error) {
    if (!isTypeScript(source)) throw error;
    program = parse((code = compile(code, source, "module").replace(/^export \{\};$/m, "")), OPTIONS);
  }
  /** @type {Node | undefined} */
  const last = program.body.findLast((/** @type {Node} */ statement) => statement.type !== "EmptyStatement");
  if (last?.type !== "ExpressionStatement") throw new SyntaxError("it must end in a call");
  let call = last.expression;
  while (/^(Await|Parenthesized|Chain)Expression$/.test(call.type)) call = call.argument ?? call.expression;

  /** @type {import("./syntax.cjs").Edit[]} */
  const edits = [[last.start, last.start, ";return "]];
  /** @type {(start: number, end: number, open: string, close: string) => void} */
  const enclose = (start, end, open, close) => void edits.push([start, start, open], [end, end, close]);
  if (call.type === "CallExpression" && call.callee.type === "MemberExpression") {
    enclose(call.callee.object.start, call.callee.object.end, "__case__.receiver(", ")");
  }
  if (call.arguments && code[call.end - 1] === ")") {
    enclose(
      call.arguments[0]?.start ?? call.end - 1,
      call.arguments.at(-1)?.end ?? call.end - 1,
      "...__case__.args([",
      "])",
    );
  } else {
    edits.unshift([last.start, last.start, ";__case__.args([])"]);
  }
  return edited(code, edits);
}

/**
 * @param {Scope} scope
 * @param {string} name
 */
function isDefined(scope, name) {
  try {
    scope(name);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} body from `rewrite`
 * @param {string} source
 * @param {Scope} scope
 * @returns {(observer: Observer) => Promise<unknown>}
 */
function bind(body, source, scope) {
  const isCommonJs = isDefined(scope, "module.exports");
  const exported = Object(isCommonJs ? scope("module.exports") : undefined);
  const imported = isCommonJs && isTypeScript(source) ? importedNames(readFileSync(source, "utf8"), source) : new Map();
  /** @type {Record<string, unknown>} */
  const offered = { ...helpers, require: createRequire(source) };
  if (typeof exported === "function") offered[exported.name] = exported;

  // Names that the snippet may use although they are no variables of the module.
  /** @type {Record<string, unknown>} */
  const given = {};
  const words = [...tokens(body)];
  for (const [at, { type, value }] of words.entries()) {
    const name = String(value);
    // An assignment declares its variable, whether or not the module is strict.
    if (type.label === "name" && words[at + 1]?.value === "=" && !isDefined(scope, name)) given[name] ??= undefined;
    const isOwn = Object.hasOwn(exported, name) || imported.has(name);
    if (type.label !== "name" || !(isOwn || Object.hasOwn(offered, name))) continue;
    if (isDefined(scope, name) && !(isOwn && scope(name) === Reflect.get(globalThis, name))) continue;
    given[name] = imported.has(name) ? scope(imported.get(name)) : isOwn ? exported[name] : offered[name];
  }
  return scope(`({${Object.keys(given)}}) => async (__case__) => {${body}\n}\n//# sourceURL=${SCRIPT}`)(given);
}

module.exports = { SCRIPT, rewrite, bind };
