// Runs the cases of a call scenario.
"use strict";

const { existsSync, readFileSync, realpathSync } = require("node:fs");
const { resolve } = require("node:path");
const { types } = require("node:util");
const { beginCase, endCase, event, exit, refuse, request, run, send } = require("./channel.cjs");
const { placesOf, siteOfError } = require("./errors.cjs");
const { after } = require("./hooks.cjs");
const { probe } = require("./loader.cjs");
const { classOf } = require("./objects.cjs");
const { watchForResidue } = require("./residue.cjs");
const { compiled, pathOf } = require("./sites.cjs");
const { SCRIPT, bind, rewrite } = require("./snippet.cjs");
const { install, loadFresh } = require("./source.cjs");
const { State, reportPromises } = require("./state.cjs");
const { payload, raised } = require("./values.cjs");

/** An endless generator is followed this far. */
const MOST_YIELDS = 10_000;
/** How long work that a case started may go on after its result, on the virtual clock. */
const LINGER_MILLISECONDS = 600_000;

const { setTimeout, clearTimeout, setImmediate } = globalThis;
const named = resolve(request.project, `${request.source}`);
const source = existsSync(named) ? realpathSync(named) : refuse(`the source ${request.source} does not exist`);

/** @type {Map<string, import("./state.cjs").Exposed>} */
const modules = new Map();
/** Set once the case's own call has begun. @type {State | undefined} */
let state;
/** @type {NodeJS.Timeout[]} */
const intervals = [];

/** @type {(file: string, variables: string[], scope: import("./instrument.cjs").Scope) => void} */
probe.expose = (file, variables, scope) => {
  modules.set(file, { variables, scope });
  state?.followModule({ variables, scope });
};

/**
 * Gives what `work` settles to, or else `fallback` once the event loop has nothing left that could settle it.
 * @template T
 * @param {Promise<T>} work
 * @param {T} fallback
 * @returns {Promise<T>}
 */
function unlessIdle(work, fallback) {
  return new Promise((resolve, reject) => {
    // Node goes on only if the loop has been given something to do.
    const idle = () => setImmediate(resolve, fallback);
    process.once("beforeExit", idle);
    work.finally(() => process.off("beforeExit", idle)).then(resolve, reject);
  });
}

/** Lets callbacks and forgotten promises finish, and says whether all did. */
async function finishWork() {
  for (const interval of intervals) interval.unref();
  /** @type {NodeJS.Timeout | undefined} */
  let limit;
  /** @type {Promise<boolean>} */
  const expiry = new Promise((resolve) => (limit = setTimeout(resolve, LINGER_MILLISECONDS, false).unref()));
  const finished = await unlessIdle(expiry, true);
  clearTimeout(limit);
  return finished && intervals.length === 0;
}

/** @param {any} error */
function describe(error) {
  if (!(error instanceof Error)) return raised(error);
  // A syntax error has its place in front of the stack.
  const place = /^(\/|file:).*:\d+$/m.exec(`${error.stack}`)?.[0] ?? siteOfError(error)?.join(":");
  return `${error.name}: ${error.message.split("\nRequire stack")[0]}${place ? ` (${pathOf(place)})` : ""}`;
}

async function load() {
  modules.clear();
  try {
    const stuck = await unlessIdle(
      loadFresh(source).then(() => false),
      true,
    );
    if (stuck) throw new Error("it awaits something that never happens");
  } catch (error) {
    refuse(`${request.source} fails to load: ${describe(error)}`);
  }
  return (
    modules.get(source)?.scope ??
    refuse(`${request.source} is not the project's own code, or has syntax too new to parse`)
  );
}

/** @param {any} result */
async function drained(result) {
  const names = Object(result) === result && !types.isProxy(result) ? classOf(result).names : [];
  const isStream = names.some((name) => name === "Readable" || name === "ReadableStream");
  if (!(isStream || types.isGeneratorObject(result) || / Iterator$|^Iterator /.test(names[0])))
    return { value: result };
  const iterator = isStream ? result[Symbol.asyncIterator]() : result;
  for (let count = 0; count < MOST_YIELDS; count++) {
    const { done, value } = await iterator.next();
    if (done) return { value };
    event("return", "case", payload({ yield: value }));
  }
  return { unfinished: true };
}

/**
 * @param {string} name
 * @param {any} error
 */
function reportRaise(name, error) {
  const made = types.isNativeError(error) ? placesOf(error)[0] : undefined;
  const isMistake =
    made?.script === SCRIPT && /is not (defined|a function|a constructor)|^a spy takes/.test(error.message);
  if (isMistake) refuse(`case ${name}: ${error.message.replace("__case__.receiver(...).", "")}`);
  event("raise", "case", raised(error), siteOfError(error));
}

/**
 * @param {string} name
 * @param {string} body
 * @param {import("./instrument.cjs").Scope} scope
 */
async function runCase(name, body, scope) {
  /** @type {[string, unknown][]} */
  const receivers = [];
  /** @type {import("./snippet.cjs").Observer} */
  const observer = {
    receiver: (value) => (receivers.push(["receiver", value]), value),
    args(values) {
      state = new State();
      state.followValues([
        ...values.map((value, at) => /** @type {[string, unknown]} */ ([`argument ${at + 1}`, value])),
        ...receivers,
      ]);
      for (const module of modules.values()) state.followModule(module);
      state.followProcess();
      return values;
    },
  };
  /** @type {Set<object>} */
  const promises = new Set();
  let call;
  try {
    call = bind(body, source, scope);
  } catch (error) {
    return refuse(`case ${name} does not parse: ${describe(error)}`);
  }
  try {
    event("return", "case", payload(await unlessIdle(call(observer).then(drained), { unfinished: true }), promises));
  } catch (error) {
    reportRaise(name, error);
  }
  const finished = await finishWork();
  reportPromises(promises);
  state?.report();
  state = undefined;
  return finished;
}

/**
 * Node would print a stack, whose line numbers are no behaviour.
 * @param {unknown} error
 */
function crash(error) {
  if (process.listenerCount("uncaughtException") > 1) return;
  if (run.case === 0) refuse(`${request.source} fails to load: ${describe(error)}`);
  event("raise", "uncaught", raised(error), siteOfError(error));
  exit(1);
}

/** A function in a module that no case loads is still there to be named. */
function findUnloadedTargets() {
  for (const { id, file, path } of request.targets) {
    const words = !modules.has(file) && existsSync(file) ? readFileSync(file, "utf8").split(/[^\p{L}\d_$]+/u) : [];
    if (path.every((word) => words.includes(word))) probe.found(id);
  }
}

/**
 * The monotonic clock is not set back between cases.
 * @param {bigint} started
 */
function wouldSeeTimePassed(started) {
  if (process.hrtime.bigint() === started) return false;
  return [...compiled.values()].some(({ code }) => /\b(performance|hrtime|uptime)\b/.test(code));
}

async function main() {
  const cases = request.cases.slice(Number(process.env.UNMOVED_FIRST_CASE ?? 0)).map(({ name, code }) => {
    try {
      return { name, body: rewrite(code, source) };
    } catch (error) {
      return refuse(`case ${name} does not parse: ${/** @type {Error} */ (error).message}`);
    }
  });
  delete process.env.UNMOVED_FIRST_CASE;
  install();
  after(globalThis, "setInterval", (interval) => intervals.push(interval));
  require("node:timers").setInterval = setInterval;
  process.on("uncaughtException", crash);
  const hasResidue = watchForResidue();

  const [marks, started] = [run.marks, process.hrtime.bigint()];
  let scope = await load();
  findUnloadedTargets();
  const loadsAlike = run.marks === marks && process.hrtime.bigint() === started;
  for (const [index, { name, body }] of cases.entries()) {
    beginCase(name, true);
    if (index > 0) {
      send({ explains: (run.muted = true) });
      scope = await load();
      send({ explains: (run.muted = false) });
    }
    const finished = await runCase(name, body, scope);
    endCase();
    if (!loadsAlike || !finished || hasResidue() || wouldSeeTimePassed(started)) break;
  }
  exit(0);
}

main();
