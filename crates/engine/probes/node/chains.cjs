// `await` takes a plain reply, but `.then` needs a promise, so a spy looks at what follows its call, and a
// reply that reaches `.then` by another way is made a promise there.
"use strict";

const { textFrom } = require("./sites.cjs");
const { nodesOf, tokens } = require("./syntax.cjs");

/** @typedef {import("./syntax.cjs").Node} Node */

const PROMISE_METHODS = ["then", "catch", "finally"];
/** Put after a call whose result is chained further on. */
const LATER = "/*then*/";

/**
 * When a promise's method is called on the result of the call at `frame`.
 * @param {NodeJS.CallSite | undefined} frame
 * @returns {"now" | "later" | undefined}
 */
function whenChained(frame) {
  const text = frame && textFrom(frame)?.after;
  if (!text || !/\b(then|catch|finally)\b/.test(text)) return undefined;
  let depth = 0;
  /** The tokens after the call's closing parenthesis. @type {unknown[] | undefined} */
  let following;
  try {
    for (const { type, value, end } of tokens(text)) {
      if (following?.push(value ?? type.label) === 2) break;
      if (following) continue;
      if (type.label === "(") depth++;
      if (type.label !== ")" || --depth !== 0) continue;
      if (text.startsWith(LATER, end)) return "later";
      following = [];
    }
  } catch {
    // The file is TypeScript that something else compiled.
    return undefined;
  }
  // The comma is from `chainEdits`.
  return /^[.,]$/.test(String(following?.[0])) && PROMISE_METHODS.includes(String(following?.[1])) ? "now" : undefined;
}

/**
 * The calls whose results become one of the `chained` expressions: by a variable of the same block, or as the last
 * thing that a function of this file returns.
 * @param {Node[]} nodes
 * @param {Node[]} chained
 * @returns {Node[]}
 */
function sourcesOf(nodes, chained) {
  const called = new Set(chained.flatMap(({ callee }) => (callee?.property ?? callee)?.name ?? []));
  const variables = chained.filter(({ type }) => type === "Identifier");
  const kept = nodes.flatMap(({ body, start, end }) =>
    (Array.isArray(body) ? body : [])
      .flatMap((statement) => statement.declarations ?? [])
      .filter(({ id }) => variables.some((it) => it.name === id.name && it.start > start && it.end <= end))
      .map(({ init }) => init),
  );
  const returned = nodes.flatMap((node) => {
    if (!called.has((node.id ?? node.key)?.name)) return [];
    const { body } = node.init ?? node.value ?? node;
    return [body?.type === "BlockStatement" ? body.body.at(-1)?.argument : body];
  });
  return [...kept, ...returned].filter((node) => node?.type === "CallExpression");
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
  /** @type {Node[]} */
  const members = nodes.flatMap(({ type, callee, optional }) => {
    const method = type === "CallExpression" && !optional && !callee.computed && callee.property?.name;
    return PROMISE_METHODS.includes(method) && standsAlone(callee) && callee.object.type !== "Super" ? [callee] : [];
  });
  /** @type {import("./syntax.cjs").Edit[]} */
  const edits = [];
  for (const { object, property } of members) {
    edits.push([object.start, object.start, ` ${helper}(`]);
    edits.push([object.end, object.end, `, "${property.name}", ${holders.has(object.name)})`]);
  }
  const chained = members.map(({ object }) => object);
  for (const { end } of sourcesOf(nodes, chained)) edits.push([end - 1, end, `)${LATER}`]);
  return edits;
}

module.exports = { whenChained, chainEdits };
