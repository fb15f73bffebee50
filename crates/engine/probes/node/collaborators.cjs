// Puts `stub` and `watch` in place, when instrumented code says that their function may exist.
"use strict";

const { types } = require("node:util");
const { event, perCase, refuse, request, send } = require("./channel.cjs");
const { after } = require("./hooks.cjs");
const { site } = require("./sites.cjs");
const { answer, helpers } = require("./spies.cjs");
const { payload, raised } = require("./values.cjs");

/** @typedef {import("./channel.cjs").Target} Target */
/** @typedef {import("./instrument.cjs").Scope} Scope */

const targets = new Map(request.targets.map((target) => [target.id, target]));
/** @type {Set<string>} */
const attached = new Set();
/** @type {WeakMap<object, string>} */
const wrappers = new WeakMap();

/** @param {string} id */
function found(id) {
  if (!attached.has(id)) send({ attached: id });
  attached.add(id);
}

/**
 * @param {Target} target
 * @param {Scope} scope
 * @param {Function} original
 * @returns {ProxyHandler<Function>}
 */
function stubbing({ id, name, stub }, scope, original) {
  /** @param {unknown} error */
  const fail = (error) => refuse(`the stub for ${id} cannot be worked out: ${error}`);
  /** @type {(given: typeof helpers) => unknown} */
  let evaluate;
  try {
    evaluate = scope(`({${Object.keys(helpers)}}) => (${stub}\n)`);
  } catch (error) {
    fail(error);
  }
  const reply = perCase(() => {
    try {
      return evaluate(helpers);
    } catch (error) {
      return fail(error);
    }
  });
  const isAsync = types.isAsyncFunction(original) && !types.isGeneratorFunction(original);
  return {
    apply: (_, __, args) => answer(name, args, reply(), isAsync),
    construct: (_, args) => Object(answer(name, args, reply())),
  };
}

/**
 * @param {string} name
 * @param {unknown[]} args
 * @param {() => any} call
 */
function watched(name, args, call) {
  const here = site();
  /** @type {<T>(value: T) => T} */
  const returned = (value) => (event("return", name, payload({ value }), here), value);
  /** @param {unknown} error */
  const failed = (error) => {
    event("raise", name, raised(error), here);
    throw error;
  };
  /** @param {IteratorResult<unknown>} step */
  const stepped = ({ done, value }) => event("return", name, payload(done ? { value } : { yield: value }), here);
  event("call", name, payload({ args }), here);
  let result;
  try {
    result = call();
  } catch (error) {
    failed(error);
  }
  if (types.isPromise(result))
    return Object.assign(result.then(returned, failed), Object.fromEntries(Object.entries(result)));
  if (!types.isGeneratorObject(result)) return returned(result);
  after(result, "next", (step) =>
    types.isPromise(step) ? step.then(/** @type {any} */ (stepped), () => {}) : stepped(step),
  );
  return result;
}

/**
 * @param {string} id
 * @param {Scope} scope
 * @param {any} original
 */
function wrap(id, scope, original) {
  const target = targets.get(id);
  if (!target || typeof original !== "function" || wrappers.get(original) === id) return original;
  /** @type {ProxyHandler<Function>} */
  const watching = {
    apply: (_, self, args) => watched(target.name, args, () => Reflect.apply(original, self, args)),
    construct: (_, args, subclass) => watched(target.name, args, () => Reflect.construct(original, args, subclass)),
  };
  const wrapper = new Proxy(original, target.stub === undefined ? watching : stubbing(target, scope, original));
  wrappers.set(wrapper, id);
  return wrapper;
}

/**
 * @param {string} id
 * @param {boolean} isLocal whether the name starts at a variable of the module, or else at its exports
 * @param {Scope} scope
 */
function attach(id, isLocal, scope) {
  const path = [...(targets.get(id)?.path ?? [])];
  try {
    const exported = isLocal ? undefined : scope("module.exports");
    // As in `module.exports = function send() {}`.
    const isWhole = typeof exported === "function" && exported.name === path[0];
    const root = isLocal ? path.shift() : (isWhole && path.shift(), "module.exports");
    const key = path.pop();
    let owner = path.reduce((object, step) => object[step], scope(`${root}`));
    if (key && typeof owner === "function" && !Object.hasOwn(owner, key) && key in owner.prototype)
      owner = owner.prototype;
    const original = key ? owner[key] : owner;
    if (typeof original !== "function") return;
    const wrapper = wrap(id, scope, original);
    if (key) owner[key] = wrapper;
    else scope(`(__wrapper__) => ${root} = __wrapper__`)(wrapper);
    found(id);
  } catch {
    // It is not defined yet. If it never is, `insist` ends the run.
  }
}

/**
 * Runs once the target's file has.
 * @param {string} id
 */
function insist(id) {
  if (attached.has(id)) return;
  refuse(`\`${id}\` cannot be stubbed or watched: the file has no function ${targets.get(id)?.name}`);
}

module.exports = { attach, wrap, found, insist };
