// `spy`, `raises` and `series`.
"use strict";

const { types } = require("node:util");
const { event, perCase } = require("./channel.cjs");
const { whenChained } = require("./chains.cjs");
const { classOf } = require("./objects.cjs");
const { projectFrame, siteOf } = require("./sites.cjs");
const { payload, standIns } = require("./values.cjs");

/** Replies that are worked out at each call. @type {WeakMap<object, () => unknown>} */
const scripted = new WeakMap();

/** @param {() => unknown} next */
function script(next) {
  const reply = {};
  scripted.set(reply, next);
  return reply;
}

/**
 * @param {any} reply
 * @returns {unknown}
 */
function play(reply) {
  const next = scripted.get(reply);
  return next ? next() : reply;
}

/** @param {unknown} error */
function raises(error) {
  return script(() => {
    throw typeof error === "function" ? Reflect.construct(error, []) : error;
  });
}

/** @param {unknown[]} replies */
function series(...replies) {
  return script(() => play(replies.length > 1 ? replies.shift() : replies[0]));
}

/** The replies that have been given as they are. @type {() => Set<unknown>} */
const plainReplies = perCase(() => new Set());

/**
 * Makes a promise of a reply on which the project is about to call a promise's method.
 * @param {any} value
 * @param {string} method
 * @param {boolean} isReply without this, `undefined` may as well come from a helper that has lost its `return`
 */
function chained(value, method, isReply) {
  if (!plainReplies().has(value) || (value === undefined && !isReply)) return value;
  return typeof value?.[standIns.has(value) ? "then" : method] === "function" ? value : Promise.resolve(value);
}

/**
 * Reports a call, and gives its reply.
 * @param {string} target
 * @param {unknown[]} args
 * @param {unknown} reply
 */
function answer(target, args, reply, asPromise = false) {
  const frame = projectFrame();
  event("call", target, payload({ args }), siteOf(frame));
  const when = whenChained(frame);
  if (asPromise || when === "now") return new Promise((resolve) => resolve(play(reply)));
  try {
    const value = play(reply);
    plainReplies().add(value);
    return value;
  } catch (error) {
    if (when === "later") return Promise.reject(error);
    throw error;
  }
}

/**
 * Whether `spy.call`, `spy.apply` or `spy.bind` is meant to call the spy itself. A method may have such a name too, so
 * a first argument is taken for `this` only if it is unlike data.
 * @param {string} key
 * @param {any[]} args
 */
function invokes(key, args) {
  const [first, second] = args;
  if (key === "apply" && args.length === 2 && (Array.isArray(second) || types.isArgumentsObject(second))) return true;
  if (first === undefined || first === null) return args.length > 0;
  return typeof first === "object" && !types.isProxy(first) && !/^(Object|Array)$/.test(classOf(first).names[0]);
}

/** What the language and its libraries look for on any object. */
const PROTOCOLS = new Set(["then", "toJSON", "constructor", "prototype", "__esModule", "$$typeof", "asymmetricMatch"]);

/**
 * @param {string} name
 * @param {Record<string, unknown>} replies
 */
function spy(name, replies = {}) {
  if (typeof name !== "string" || Object(replies) !== replies) {
    throw new SyntaxError('a spy takes a name and an object of replies, as in spy("db", {find: 1})');
  }
  const replyTo = (/** @type {string} */ method) => (Object.hasOwn(replies, method) ? replies[method] : undefined);
  const assigned = Object.create(null);
  /** @type {Map<string, Function>} */
  const methods = new Map();

  /** @param {string} key */
  function method(key) {
    const target = `${name}.${key}`;
    const mayBeFunctions = ["call", "apply", "bind"].includes(key) && !Object.hasOwn(replies, key);
    /** @param {unknown[]} args */
    const made = (...args) =>
      mayBeFunctions && (Object.hasOwn(replies, "()") || invokes(key, args))
        ? Reflect.apply(Reflect.get(Function.prototype, key), self, args)
        : answer(target, args, replyTo(key));
    standIns.set(made, { name: target });
    methods.set(key, made);
    return made;
  }

  /** A bound function can be called and constructed, and has no property that a proxy must show. @type {any} */
  const self = new Proxy(function () {}.bind(null), {
    apply: (_, __, args) => answer(name, args, replyTo("()")),
    construct: (_, args) => answer(name, args, replyTo("()")) ?? self,
    has: (_, key) =>
      key in assigned || (typeof key === "string" && (Object.hasOwn(replies, key) || !PROTOCOLS.has(key))),
    set: (_, key, value) => Reflect.set(assigned, key, value),
    get(_, key) {
      if (key in assigned) return assigned[key];
      if (key === Symbol.toPrimitive) return () => `[spy ${name}]`;
      if (typeof key === "symbol" || (PROTOCOLS.has(key) && !Object.hasOwn(replies, key))) return undefined;
      return methods.get(key) ?? method(key);
    },
  });
  standIns.set(self, { name, assigned });
  return self;
}

module.exports = { helpers: { spy, raises, series }, answer, chained };
