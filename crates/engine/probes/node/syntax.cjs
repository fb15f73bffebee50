// Parses JavaScript with the copy of Acorn that is inside Node.
"use strict";

const { compileFunction } = require("node:vm");
const { refuse } = require("./channel.cjs");

/** @typedef {{type: string, start: number, end: number, [field: string]: any}} Node a node of an ESTree */
/** @typedef {[start: number, end: number, text: string]} Edit */

/** @type {any} */
let loaded;

function acorn() {
  if (loaded) return loaded;
  const { noDeprecation } = process;
  Reflect.set(process, "noDeprecation", true);
  const source = process.binding("natives")["internal/deps/acorn/acorn/dist/acorn"];
  Reflect.set(process, "noDeprecation", noDeprecation);
  if (!source)
    return refuse(`this build of Node ${process.version} has no parser inside, which cases, stub and watch need`);
  compileFunction(source, ["exports", "module"], { filename: __filename })((loaded = {}), {});
  return loaded;
}

/**
 * @param {string} code
 * @param {object} options
 * @returns {Node}
 */
function parse(code, options) {
  return acorn().parse(code, { ecmaVersion: "latest", allowReturnOutsideFunction: true, ...options });
}

/**
 * Parses a file of either kind. One that does not parse is left for Node to complain of.
 * @param {string} code
 */
function parseFile(code) {
  for (const sourceType of ["script", "module"]) {
    try {
      return parse(code, { sourceType });
    } catch {
      continue;
    }
  }
  return undefined;
}

/**
 * @param {string} code
 * @returns {Iterable<{type: {label: string}, value: unknown, end: number}>}
 */
function tokens(code) {
  return acorn().tokenizer(code, { ecmaVersion: "latest" });
}

/**
 * Every node of a tree, each ahead of those inside it.
 * @param {Node} root
 */
function nodesOf(root) {
  const nodes = [root];
  for (const node of nodes) {
    for (const child of Object.values(node).flat()) if (typeof child?.type === "string") nodes.push(child);
  }
  return nodes;
}

/**
 * The names that a pattern binds.
 * @param {Node | null} pattern
 * @returns {string[]}
 */
function boundBy(pattern) {
  if (!pattern) return [];
  if (pattern.type === "Identifier") return [pattern.name];
  const inner = pattern.properties ?? pattern.elements ?? [pattern.left ?? pattern.argument ?? pattern.value];
  return inner.flatMap(boundBy);
}

/**
 * @param {string} code
 * @param {Edit[]} edits which do not overlap; those at one place keep their order
 */
function edited(code, edits) {
  let done = 0;
  let text = "";
  for (const [start, end, replacement] of [...edits].sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
    text += code.slice(done, start) + replacement;
    done = end;
  }
  return text + code.slice(done);
}

module.exports = { parse, parseFile, tokens, nodesOf, boundBy, edited };
