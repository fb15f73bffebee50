// Looks at an object's class and fields without running getters or a proxy's traps.
"use strict";

const { isProxy } = require("node:util").types;
const { privateFields } = require("./internals.cjs");

const { getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
const { toString } = Function.prototype;

/** Stands for the value of a property that only its getter knows. */
const GETTER = Symbol("getter");

/**
 * @param {object} object
 * @returns {object[]} its prototypes, nearest first
 */
function ancestry(object) {
  const chain = [];
  for (let link = getPrototypeOf(object); link && !isProxy(link); link = getPrototypeOf(link)) chain.push(link);
  return chain;
}

/**
 * An own data property.
 * @param {object} object
 * @param {PropertyKey} key
 * @returns {any}
 */
function own(object, key) {
  return getOwnPropertyDescriptor(object, key)?.value;
}

/**
 * A data property, own or inherited.
 * @param {object} object
 * @param {PropertyKey} key
 */
function inherited(object, key) {
  return [object, ...ancestry(object)].map((link) => own(link, key)).find((value) => value !== undefined);
}

/** @type {WeakMap<object, {names: string[], hasPrivate: boolean}>} */
const classes = new WeakMap();

/** @param {unknown} constructor */
function declaresPrivate(constructor) {
  // A class that is stubbed or watched is a proxy, whose text is hidden.
  return typeof constructor === "function" && (isProxy(constructor) || /#[\p{L}_$]/u.test(toString.call(constructor)));
}

/**
 * The names of an object's class and of those that it extends, and whether any may have private fields.
 * @param {object} object
 */
function classOf(object) {
  const prototype = getPrototypeOf(object) ?? Object.prototype;
  let known = classes.get(prototype);
  if (!known) {
    const chain = ancestry(object).map((link) => ({ link, constructor: own(link, "constructor") }));
    const named = chain.map(({ link, constructor }) =>
      typeof constructor === "function" ? own(constructor, "name") : own(link, Symbol.toStringTag),
    );
    const names = named.filter((name) => name && typeof name === "string");
    const hasPrivate = chain.some(({ constructor }) => declaresPrivate(constructor));
    known = { names: names.length > 0 ? names : ["Object"], hasPrivate };
    classes.set(prototype, known);
  }
  return known;
}

/**
 * @param {object} object
 * @param {(key: string | symbol, enumerable: boolean) => boolean} wanted
 * @returns {[string, unknown][]}
 */
function fieldsOf(object, wanted = (_, enumerable) => enumerable) {
  /** @type {[string, unknown][]} */
  const fields = [];
  for (const key of ownKeys(object)) {
    // Asking for the descriptor of a stack would format it.
    if (key === "stack" && !wanted(key, true)) continue;
    const property = getOwnPropertyDescriptor(object, key);
    if (property && wanted(key, property.enumerable ?? false)) {
      fields.push([String(key), "value" in property ? property.value : GETTER]);
    }
  }
  const hasPrivate = typeof object === "function" ? declaresPrivate(object) : classOf(object).hasPrivate;
  return hasPrivate ? fields.concat(privateFields(object)) : fields;
}

module.exports = { GETTER, own, inherited, classOf, fieldsOf };
