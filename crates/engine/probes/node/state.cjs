// What a case's call leaves changed: its arguments, its receiver, the project's variables, and the process.
"use strict";

const { isProxy } = require("node:util").types;
const { event } = require("./channel.cjs");
const { outcomeOf } = require("./internals.cjs");
const { classOf, fieldsOf } = require("./objects.cjs");
const { payload } = require("./values.cjs");

/** @typedef {{variables: string[], scope: import("./instrument.cjs").Scope}} Exposed */

/**
 * A module's state by name: its variables, the static fields of its classes, and what it keeps on its exports.
 * @param {Exposed} module
 */
function variablesOf({ variables, scope }) {
  /** @param {string} code */
  const read = (code) => {
    try {
      return scope(code);
    } catch {
      return undefined;
    }
  };
  const named = new Map(variables.map((name) => [name, read(name)]));
  const exported = read("module.exports");
  const held = new Set(named.values());
  if (Object(exported) === exported && !isProxy(exported) && !held.has(exported)) {
    const isPlain = typeof exported === "function" || classOf(exported).names[0] === "Object";
    for (const [name, value] of isPlain ? fieldsOf(exported) : [/** @type {const} */ (["exports", exported])]) {
      const isAlias = Object(value) === value && held.has(value);
      if (!named.has(name) && !isAlias) named.set(name, value);
    }
  }
  for (const [name, value] of [...named]) {
    if (typeof value !== "function" || isProxy(value)) continue;
    for (const [field, content] of fieldsOf(value)) named.set(`${name}.${field}`, content);
  }
  return named;
}

/** Node replaces some of its own globals when they are first used. */
const BUILT_IN = new Set(Reflect.ownKeys(globalThis));

function processVariables() {
  // Packages keep their bookkeeping under symbols and names such as `__core-js_shared__`.
  const globals = fieldsOf(globalThis, (key) => typeof key === "string" && !BUILT_IN.has(key) && !key.startsWith("__"));
  /** @type {Map<string, unknown>} */
  const named = new Map([["process.exitCode", process.exitCode]]);
  for (const [name, value] of Object.entries(process.env)) named.set(`process.env.${name}`, value);
  for (const [name, value] of globals) named.set(`globalThis.${name}`, value);
  return named;
}

/**
 * Reports how the promises inside a result ended. Whether one had settled by the return is only a matter of timing.
 * @param {Set<object>} promises
 */
function reportPromises(promises) {
  let count = 0;
  for (const promise of promises) {
    event("state", `promise ${++count} of the result`, payload({ value: outcomeOf(promise) }, promises));
  }
}

class State {
  /** @type {{read: () => Map<string, unknown>, before: Map<string, string>}[]} */
  #holders = [];

  /** @param {() => Map<string, unknown>} read */
  #follow(read) {
    this.#holders.push({ read, before: new Map([...read()].map(([name, value]) => [name, payload({ value })])) });
  }

  /** @param {[string, unknown][]} values */
  followValues(values) {
    this.#follow(() => new Map(values));
  }

  /** @param {Exposed} module */
  followModule(module) {
    this.#follow(() => variablesOf(module));
  }

  followProcess() {
    this.#follow(processVariables);
  }

  /** In order of name, so that moving a variable or an import changes nothing. */
  report() {
    const absent = payload({ value: undefined });
    const changed = this.#holders.flatMap(({ read, before }) => {
      const after = read();
      return [...new Set([...before.keys(), ...after.keys()])]
        .map((name) => [name, payload({ value: after.get(name) })])
        .filter(([name, now]) => now !== (before.get(name) ?? absent));
    });
    for (const [name, now] of changed.sort()) event("state", name, now);
  }
}

module.exports = { State, reportPromises };
