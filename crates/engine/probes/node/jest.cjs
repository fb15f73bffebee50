// Jest, with its default runner jest-circus.
"use strict";

const Module = require("node:module");
const { after, around } = require("./hooks.cjs");
const loader = require("./loader.cjs");
const { beginCaseMocks, forgetFileMocks, nameMock, reportMockCall } = require("./mocks.cjs");
const { conclude, enter, leave, nameFor, print, typeOf } = require("./suite.cjs");

/**
 * @param {any} node a test or a `describe` block
 * @returns {string[]}
 */
function titlesOf(node) {
  return node.parent ? [...titlesOf(node.parent), node.name] : [];
}

/**
 * @param {string} file
 * @param {{name: string, test?: any, hook?: any, error?: unknown}} circusEvent
 */
function onEvent(file, { name, test, hook, error }) {
  const isOwnCase = hook?.type.endsWith("All");
  if (name === "run_start" || (name === "hook_success" && isOwnCase)) leave();
  else if (name === "hook_start" && isOwnCase) enter(nameFor(file, [...titlesOf(hook.parent), `(${hook.type})`]));
  else if (name === "hook_failure" && isOwnCase) conclude("failed", typeOf(error));
  else if (name === "test_start") {
    enter(nameFor(file, titlesOf(test)));
    beginCaseMocks();
  } else if (name === "test_skip" || name === "test_todo") conclude("skipped");
  else if (name === "test_done")
    conclude(test.errors.length > 0 ? "failed" : "passed", typeOf([test.errors[0]].flat()[0]));
}

/** @param {any} mocker the maker of one file's mocks */
function observeMocks(mocker) {
  /** @type {unknown} */
  let method;
  around(mocker, "spyOn", (proceed, args) => {
    method = args[1];
    try {
      return proceed();
    } finally {
      method = undefined;
    }
  });
  after(mocker, "_makeComponent", (mock, [{ type, name }]) => type === "function" && nameMock(mock, method ?? name));
  // A mock that is called looks up its state, adds the arguments to it, and then takes the next number.
  /** @type {{mock: Function, calls: unknown[][]}} */
  let latest;
  /** An instance's automatic mock hands its call on to the prototype's. @type {unknown} */
  let delegate;
  let counter = mocker._invocationCallCounter;
  after(mocker, "_ensureMockState", ({ calls }, [mock]) => (latest = { mock, calls }));
  Object.defineProperty(mocker, "_invocationCallCounter", {
    get: () => counter,
    set(next) {
      counter = next;
      if (latest.mock !== delegate) reportMockCall(latest.mock, latest.calls.at(-1) ?? []);
      delegate = Reflect.get(latest.mock, "_protoImpl");
    },
  });
}

/**
 * Jest would keep each message, and print it later with a stack.
 * @param {any} console
 */
function observeConsole(console) {
  for (const name of ["_log", "_logError"]) {
    around(console, name, (_, [type, message]) =>
      print(/warn|error|assert/.test(type) ? "stderr" : "stdout", `${message}\n`),
    );
  }
}

/**
 * Each file has a context of its own, and this runs before anything is loaded into it.
 * @param {any} environment
 * @param {string} file
 */
function prepare(environment, file) {
  const { global, moduleMocker } = environment;
  forgetFileMocks();
  enter(nameFor(file, ["(load)"]));
  const builtIns = require("node:vm").runInContext("({Math, Date, Atomics})", environment.getVmContext());
  for (const [name, value] of Object.entries(builtIns)) global[name] ??= value;
  require("./random.cjs").installIn(global);
  require("./reads.cjs").installIn(global);
  loader.installIn(global);
  observeMocks(moduleMocker);
  observeConsole(global.console);
  const own = environment.handleTestEvent;
  environment.handleTestEvent = (/** @type {any} */ circusEvent, /** @type {unknown} */ state) => {
    onEvent(file, circusEvent);
    return own?.call(environment, circusEvent, state);
  };
}

/** @param {any} core `@jest/core` */
function inBand(core) {
  const changed = { ...core };
  const options = { runInBand: true, maxWorkers: undefined, maxConcurrency: 1, silent: false, watchman: false };
  const reporters = [`${__dirname}/jest-reporter.cjs`];
  around(changed, "runCLI", (proceed, [argv, projects]) => proceed([{ ...argv, ...options, reporters }, projects]));
  return changed;
}

/** @param {any} Runtime */
function observeRuntime(Runtime) {
  /** @type {WeakSet<object>} */
  const prepared = new WeakSet();
  for (const name of ["requireModule", "requireInternalModule"]) {
    around(Runtime.prototype, name, (proceed, _, runtime) => {
      if (!prepared.has(runtime) && prepared.add(runtime)) prepare(runtime._environment, runtime._testPath);
      return proceed();
    });
  }
  around(Runtime.prototype, "teardown", (proceed) => (leave(), proceed()));
}

/** @param {{path: string}[]} tests */
function byPath(tests) {
  return [...tests].sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
}

function install() {
  loader.install();
  loader.hookScripts();
  let isObserved = false;
  around(Module, "_load", (proceed, [specifier]) => {
    const exports = proceed();
    if (specifier === "jest-runtime" && exports.default && !isObserved) {
      isObserved = true;
      observeRuntime(exports.default);
    }
    // By default the order follows the files' sizes and earlier runs, and one file can leave things for the next.
    if (/@jest\/test-sequencer/.test(specifier) && exports.default) exports.default.prototype.sort = byPath;
    return specifier === "@jest/core" ? inBand(exports) : exports;
  });
}

module.exports = { install };
