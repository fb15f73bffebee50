// A proxy cannot be cloned, so a message that holds `process.env` is sent with the object behind it.
"use strict";

const { isProxy } = require("node:util").types;
const { around } = require("./hooks.cjs");

/** The object behind each proxy. @type {WeakMap<object, object>} */
const originals = new WeakMap();

/**
 * @param {any} value
 * @param {Map<unknown, unknown>} copies
 * @returns {unknown}
 */
function withOriginals(value, copies = new Map()) {
  if (typeof value !== "object" || value === null) return value;
  if (isProxy(value)) return originals.get(value) ?? value;
  if (!/^(Object|Array)$/.test(require("./objects.cjs").classOf(value).names[0])) return value;
  if (copies.has(value)) return copies.get(value);
  const copy = Array.isArray(value) ? Array(value.length) : {};
  copies.set(value, copy);
  for (const [key, part] of Object.entries(value)) Reflect.set(copy, key, withOriginals(part, copies));
  return copy;
}

/**
 * @param {object} owner
 * @param {string} name a function that clones its first argument
 */
function allowProxies(owner, name) {
  around(owner, name, (proceed, [message, ...rest]) => {
    try {
      return proceed();
    } catch (error) {
      if (Object(error).name !== "DataCloneError") throw error;
      return proceed([withOriginals(message), ...rest]);
    }
  });
}

module.exports = { originals, allowProxies };
