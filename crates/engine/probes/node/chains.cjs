// `await` takes a plain reply, but `.then` needs a promise, so a spy looks at what follows its call.
"use strict";

const { textFrom } = require("./sites.cjs");
const { tokens } = require("./syntax.cjs");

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
  return following?.[0] === "." && PROMISE_METHODS.includes(String(following[1]));
}

module.exports = { isChained };
