// Ways to step into a function. Each is a proxy, so the function keeps its name, length and properties.
"use strict";

const { apply } = Reflect;

/** @typedef {(...args: any[]) => any} Callable */

/**
 * Runs `hook` ahead of each call. It runs while the trap is looked up, and there is none, so no frame of the probe is
 * on the stack during the call.
 * @param {any} owner
 * @param {string} name
 * @param {() => void} hook
 */
function before(owner, name, hook) {
  replace(owner, name, {
    get apply() {
      hook();
      return undefined;
    },
  });
}

/**
 * @param {any} owner
 * @param {string} name
 * @param {(proceed: (args?: any[]) => any, args: any[], self: any) => unknown} hook
 */
function around(owner, name, hook) {
  replace(owner, name, {
    apply: (original, self, args) => hook((changed = args) => apply(original, self, changed), args, self),
  });
}

/**
 * @param {any} owner
 * @param {string} name
 * @param {(result: any, args: any[], self: any) => void} hook
 */
function after(owner, name, hook) {
  around(owner, name, (proceed, args, self) => {
    const result = proceed();
    hook(result, args, self);
    return result;
  });
}

/**
 * Does nothing where this version of Node has no such function.
 * @param {any} owner
 * @param {string} name
 * @param {ProxyHandler<Callable>} handler
 */
function replace(owner, name, handler) {
  if (typeof owner[name] !== "function") return;
  const enumerable = Object.getOwnPropertyDescriptor(owner, name)?.enumerable ?? false;
  const value = new Proxy(owner[name], handler);
  Object.defineProperty(owner, name, { value, enumerable, writable: true, configurable: true });
}

/** @type {Map<string, (() => void)[]>} */
const awaited = new Map();

// Node appends to this list when it has loaded one of its own modules, whether by `require`, by `import` or for
// itself. A store to a new index goes by the prototype.
Object.setPrototypeOf(
  process.moduleLoadList,
  new Proxy(Array.prototype, {
    set(prototype, index, entry, list) {
      Reflect.set(prototype, index, entry, list);
      awaited.get(entry)?.forEach((hook) => hook());
      return true;
    },
  }),
);

/**
 * Calls `hook` with one of Node's own modules once something has loaded it. Loading it here would cost time, and some
 * print a warning.
 * @param {string} id
 * @param {(exports: any) => void} hook
 */
function whenLoaded(id, hook) {
  const entry = `NativeModule ${id}`;
  const call = () => hook(id.startsWith("internal/") ? undefined : require(`node:${id}`));
  if (process.moduleLoadList.includes(entry)) call();
  else awaited.set(entry, [...(awaited.get(entry) ?? []), call]);
}

module.exports = { before, around, after, replace, whenLoaded };
