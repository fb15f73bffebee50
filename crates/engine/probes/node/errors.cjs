// What of an error is behaviour: not its stack, nor a message that V8 worded from the names in the code.
"use strict";

const { readFileSync } = require("node:fs");
const { isNativeError } = require("node:util").types;
const { classOf, fieldsOf, inherited, own } = require("./objects.cjs");
const { pathOf, projectFile, siteAt } = require("./sites.cjs");

const WORDED_BY_V8 =
  /is not (a function|a constructor|defined|(async )?iterable)|^Cannot (read|set|destructure|access|use 'in'|convert undefined)|^Spread syntax/;

/**
 * The places in an error's stack, innermost first.
 * @param {object} error
 */
function placesOf(error) {
  const stack = Object.getOwnPropertyDescriptor(error, "stack");
  // Newer versions of V8 keep the stack behind a getter of their own.
  const isNative = stack?.get && Function.prototype.toString.call(stack.get).includes("[native code]");
  const text = isNative ? stack.get?.call(error) : stack?.value;
  const found = typeof text === "string" ? [...text.matchAll(/^ +at (?:.*? \()?(.+?):(\d+):(\d+)\)?$/gm)] : [];
  return found.map(([, script, line, column]) => ({ script, line: Number(line), column: Number(column) }));
}

/**
 * The innermost line of the project that an error came through.
 * @param {unknown} error
 */
function siteOfError(error) {
  const place = isNativeError(error) && placesOf(error).find(({ script }) => projectFile(script));
  return place ? siteAt(place.script, place.line, place.column) : null;
}

/**
 * A program may use V8's words itself, and then the line that made the error names its class.
 * @param {object} error
 * @param {string} type
 */
function isMadeByProject(error, type) {
  const [made] = placesOf(error);
  if (!made || !projectFile(made.script)) return false;
  try {
    return readFileSync(pathOf(made.script), "utf8").split("\n")[made.line - 1].includes(`${type}(`);
  } catch {
    return false;
  }
}

/**
 * @param {object} error
 * @returns {[string, unknown][]}
 */
function errorFields(error) {
  const [type] = classOf(error).names;
  const message = type === "DOMException" ? Reflect.get(error, "message") : inherited(error, "message");
  const fields = fieldsOf(error, (key) => typeof key === "string" && key !== "stack" && key !== "message");
  const mayBeV8s = (type === "TypeError" || type === "ReferenceError") && own(error, "code") === undefined;
  const isV8s = mayBeV8s && typeof message === "string" && WORDED_BY_V8.test(message) && !isMadeByProject(error, type);
  return isV8s || message === undefined ? fields : [["message", message], ...fields];
}

module.exports = { errorFields, placesOf, siteOfError };
