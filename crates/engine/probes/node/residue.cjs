// Tells whether a case has left something in the process that loading the modules anew would not undo.
"use strict";

const { isModuleNamespaceObject } = require("node:util").types;
const { whenLoaded } = require("./hooks.cjs");

/** @type {Map<object, Map<PropertyKey, unknown>>} */
const shared = new Map();

/** @param {object} object */
function propertiesOf(object) {
  return new Map(Reflect.ownKeys(object).map((key) => [key, Reflect.getOwnPropertyDescriptor(object, key)?.value]));
}

/** @param {any} object */
function remember(object) {
  for (const part of [object, object.prototype]) if (Object(part) === part) shared.set(part, propertiesOf(part));
}

function settings() {
  const listeners = process.eventNames().map((name) => [String(name), process.listenerCount(name)]);
  return JSON.stringify([process.env, process.argv, process.cwd(), process.exitCode, listeners]);
}

/** Call this before any of the project's code has run. */
function watchForResidue() {
  for (const value of propertiesOf(globalThis).values()) if (Object(value) === value) remember(value);
  for (const object of [Buffer, process]) remember(object);
  for (const id of [
    "fs",
    "path",
    "os",
    "util",
    "events",
    "crypto",
    "child_process",
    "http",
    "https",
    "net",
    "module",
  ]) {
    whenLoaded(id, remember);
  }
  const [before, writers] = [settings(), [process.stdout.write, process.stderr.write]];

  /** @type {(entry: [object, Map<PropertyKey, unknown>]) => boolean} */
  const isPatched = ([object, known]) =>
    // Node turns its lazy properties into plain ones when they are first used.
    [...propertiesOf(object)].some(([key, value]) => !known.has(key) || !Object.is(known.get(key) ?? value, value));
  /** @type {(module: NodeJS.Module | undefined) => boolean} */
  const loadsOnce = (module) =>
    Boolean(module?.filename?.endsWith(".node")) || isModuleNamespaceObject(module?.exports);

  return () =>
    settings() !== before ||
    writers[0] !== process.stdout.write ||
    writers[1] !== process.stderr.write ||
    [...shared].some(isPatched) ||
    Object.values(require.cache).some(loadsOnce);
}

module.exports = { watchForResidue };
