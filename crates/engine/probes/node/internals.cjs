// Reads what only the inspector can, without running any of the program's code.
"use strict";

/** @typedef {{name: string, value?: import("inspector").Runtime.RemoteObject}} Slot */

const { Session } = require("node:inspector");
const HOLDER = "__unmovedHolder__";

/**
 * @param {object} object
 * @param {"privateProperties" | "internalProperties"} group
 * @returns {[string, unknown][]}
 */
function slots(object, group) {
  const session = new Session();
  /** A session in the same thread answers at once. @type {(method: string, params: object) => any} */
  const ask = (method, params) => {
    let answer;
    session.post(method, params, (_, result) => (answer = result));
    return answer;
  };
  /** @type {unknown[]} */
  const holder = [object];
  Object.defineProperty(globalThis, HOLDER, { value: holder, configurable: true });
  session.connect();
  try {
    /** @param {string} expression */
    const idOf = (expression) => ask("Runtime.evaluate", { expression }).result.objectId;
    /** @type {Slot[]} */
    const found = ask("Runtime.getProperties", { objectId: idOf(`${HOLDER}[0]`), ownProperties: true })[group] ?? [];
    // Private methods and accessors are listed too, but are no state.
    const data = found.flatMap(({ name, value }) => (value && value.type !== "function" ? [{ name, value }] : []));
    ask("Runtime.callFunctionOn", {
      objectId: idOf(HOLDER),
      functionDeclaration: "function (...values) { this[0] = values; }",
      arguments: data.map(({ value: { objectId, unserializableValue, value } }) => ({
        objectId,
        unserializableValue,
        value,
      })),
    });
    const values = /** @type {unknown[]} */ (holder[0]);
    return data.map(({ name }, index) => [name, values[index]]);
  } finally {
    session.disconnect();
    Reflect.deleteProperty(globalThis, HOLDER);
  }
}

module.exports = {
  /** @param {object} object */
  privateFields: (object) => slots(object, "privateProperties"),
  /** @param {object} promise */
  outcomeOf(promise) {
    const found = new Map(slots(promise, "internalProperties"));
    return { [String(found.get("[[PromiseState]]"))]: found.get("[[PromiseResult]]") };
  },
  /** @param {object} proxy */
  proxyTarget: (proxy) => new Map(slots(proxy, "internalProperties")).get("[[Target]]"),
};
