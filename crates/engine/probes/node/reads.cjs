// Reads of the clock and the environment, and sleeps, by the project's own code.
"use strict";

const { event, perCase, send } = require("./channel.cjs");
const { allowProxies, originals } = require("./clones.cjs");
const { around, before, replace, whenLoaded } = require("./hooks.cjs");
const { callerSite } = require("./sites.cjs");

const MOST_FOR_A_SITE = 20;
/** Looking at the stack is slow. After this many looks in a row that report nothing, a read is left alone. */
const MOST_IDLE_LOOKS = 2000;

/**
 * Gives the function that reports one kind of read, and says whether it did.
 * @param {string} kind
 * @param {string} target
 */
function reader(kind, target) {
  const seen = perCase(() => ({ idleLooks: 0, counts: /** @type {Map<string, number>} */ (new Map()) }));
  return () => {
    const tally = seen();
    if (tally.idleLooks >= MOST_IDLE_LOOKS) return false;
    tally.idleLooks++;
    const site = callerSite();
    if (!site) return false;
    const count = tally.counts.get(`${site}`) ?? 0;
    if (count === MOST_FOR_A_SITE) return false;
    tally.counts.set(`${site}`, count + 1);
    tally.idleLooks = 0;
    event(kind, target, "null", site);
    return true;
  };
}

const readNow = reader("clock", "now");
const readMonotonic = reader("clock", "monotonic");

/** @param {unknown} milliseconds */
function sleep(milliseconds) {
  const seconds = typeof milliseconds === "number" || typeof milliseconds === "string" ? +milliseconds / 1000 : 0;
  // A timer of no length only yields.
  const site = seconds > 0 && seconds < Infinity && callerSite();
  if (site) event("clock", "sleep", `{"seconds":${seconds}}`, site);
}

/** @type {WeakSet<object>} */
const sleepers = new WeakSet();

/**
 * @param {any} owner
 * @param {string[]} names
 * @param {number} position of the length among the arguments
 */
function observeSleeps(owner, names, position) {
  for (const name of names.filter((it) => owner[it] && !sleepers.has(owner[it]))) {
    around(owner, name, (proceed, args) => (sleep(args[position]), proceed()));
    sleepers.add(owner[name]);
  }
}

/** @type {Map<string, () => boolean>} */
const variableReaders = new Map();

/** @param {NodeJS.ProcessEnv} variables */
function observedEnvironment(variables) {
  /** A copy of the whole environment lists the names and then gets each, which is no read of any one of them. */
  let listed = new Set();
  let listedAt = "";
  /** @param {string | symbol} name */
  const read = (name) => {
    if (typeof name !== "string" || name in Object.prototype || name === "toJSON" || name === "then") return;
    if (listed.delete(name) && `${callerSite()}` === listedAt) return;
    const report = variableReaders.get(name) ?? reader("env.read", name);
    variableReaders.set(name, report);
    if (report() && variables[name] === undefined) send({ unset: name });
  };
  return new Proxy(variables, {
    get: (_, name) => (read(name), Reflect.get(variables, name)),
    has: (_, name) => (read(name), name in variables),
    set: (_, name, value) => Reflect.set(variables, name, value),
    ownKeys() {
      const names = Reflect.ownKeys(variables);
      [listed, listedAt] = [new Set(names), `${callerSite()}`];
      return names;
    },
  });
}

/**
 * Hooks what each context has its own copy of.
 * @param {typeof globalThis} global
 */
function installIn(global) {
  before(global.Date, "now", readNow);
  replace(global, "Date", {
    apply: (date) => (readNow(), date()),
    construct(date, args, subclass) {
      if (args.length === 0) readNow();
      return Reflect.construct(date, args, subclass === observedDate ? date : subclass);
    },
  });
  const observedDate = global.Date;
  observedDate.prototype.constructor = observedDate;
  observeSleeps(global, ["setTimeout", "setInterval"], 1);
  observeSleeps(global.Atomics, ["wait"], 3);

  const variables = global.process.env;
  originals.set((global.process.env = observedEnvironment(variables)), variables);
  allowProxies(global, "structuredClone");
}

function install() {
  const timers = require("node:timers");
  installIn(globalThis);
  // `workerData` goes this way too.
  allowProxies(require("node:worker_threads").MessagePort.prototype, "postMessage");
  Object.assign(timers, { setTimeout, setInterval });
  whenLoaded("timers/promises", (promises) => {
    observeSleeps(promises, ["setTimeout", "setInterval"], 0);
    observeSleeps(Object.getPrototypeOf(promises.scheduler), ["wait"], 0);
  });
  before(process.hrtime, "bigint", readMonotonic);
  before(process, "hrtime", readMonotonic);
  before(process, "uptime", readMonotonic);
  whenLoaded("perf_hooks", ({ performance }) => before(Object.getPrototypeOf(performance), "now", readMonotonic));
}

module.exports = { install, installIn, reader };
