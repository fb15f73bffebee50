// `await` takes a plain reply, but `.then` needs a promise, so a spy looks at what follows its call, and a
// reply that reaches `.then` by another way is made a promise there.
"use strict";

const { textFrom } = require("./sites.cjs");
const { nodesOf, tokens } = require("./syntax.cjs");

/** @typedef {import("./syntax.cjs").Node} Node */

const PROMISE_METHODS = ["then", "catch", "finally"];

/** @param {NodeJS.CallSite | undefined} frame */
function isChained(frame) {
  const text = frame && textFrom(frame)?.after;
  if (!text || !/\.\s*(then|catch|finally)\b/.test(text)) return false;
  let depth = 0;
  /** The tokens after the call's closing parenthesis. @type {unknown[] | undefined} */
  let following;
  try {
    for (const { type, value } of tokens(text)) {
      if (following?.push(value ?? type.label) === 2) break;
      if (following) continue;
      if (type.label === "(") depth++;
      if (type.label === ")" && --depth === 0) following = [];
    }
  } catch {
    // The file is TypeScript that something else compiled.
    return false;
  }
  // The comma is from `chainEdits`.
  return /^[.,]$/.test(String(following?.[0])) && PROMISE_METHODS.includes(String(following?.[1]));
}

/**
 * Whether an expression can be put inside a call without changing what it means.
 * @param {Node} node
 * @returns {boolean}
 */
function standsAlone(node) {
  if (node.optional || node.type === "Super" || node.type === "SequenceExpression") return false;
  const inner = node.object ?? node.callee;
  return !inner || inner.type === "Super" || standsAlone(inner);
}

/**
 * Turns each `x.then(…)` into `helper(x, "then", isReply).then(…)`. `isReply` says that `x` is a variable which is
 * given the result of another object's method.
 * @param {Node} program
 * @param {string} helper
 * @returns {import("./syntax.cjs").Edit[]}
 */
function chainEdits(program, helper) {
  const nodes = nodesOf(program);
  const holders = new Set(
    nodes.flatMap(({ id, init, left, right }) => {
      const [name, owner] = [(id ?? left)?.name, (init ?? right)?.callee?.object];
      return name && owner && owner.type !== "ThisExpression" ? [name] : [];
    }),
  );
  return nodes.flatMap(({ type, callee, optional }) => {
    const method = type === "CallExpression" && !optional && !callee.computed && callee.property?.name;
    if (!PROMISE_METHODS.includes(method) || !standsAlone(callee) || callee.object.type === "Super") return [];
    const { start, end, name } = callee.object;
    return [
      [start, start, ` ${helper}(`],
      [end, end, `, "${method}", ${holders.has(name)})`],
    ];
  });
}

module.exports = { isChained, chainEdits };
