// What a case's call leaves changed: its arguments, its receiver, and the variables of the project's modules.
"use strict";

const { isProxy } = require("node:util").types;
const { event } = require("./channel.cjs");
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

  /** In order of name, so that moving a variable or an import changes nothing. */
  report() {
    const absent = payload({ value: undefined });
    const changed = this.#holders.flatMap(({ read, before }) =>
      [...read()]
        .map(([name, value]) => [name, payload({ value })])
        .filter(([name, now]) => now !== (before.get(name) ?? absent)),
    );
    for (const [name, now] of changed.sort()) event("state", name, now);
  }
}

module.exports = { State };
