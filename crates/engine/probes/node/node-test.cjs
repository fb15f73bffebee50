// Node's own test runner.
"use strict";

const { createHook } = require("node:async_hooks");
const { around } = require("./hooks.cjs");
const { beginCaseMocks, nameMock, reportMockCall } = require("./mocks.cjs");
const { hideFrames } = require("./sites.cjs");
const { conclude, enter, nameFor, reportOutput, typeOf } = require("./suite.cjs");

const file = process.argv[1] ?? "";

/** The tests that have started, outermost first. A test's case begins with its first code, after any `before`. */
const running = /** @type {{test: any, name?: string, hasSubtests?: boolean}[]} */ ([]);

/**
 * @param {any} test
 * @returns {string[]}
 */
function titlesOf(test) {
  return test?.parent ? [...titlesOf(test.parent), test.name] : [];
}

/**
 * Whether this is a `before` or `after` that belongs to no test.
 * @param {any} hook
 */
function isSharedHook({ hookType, parentTest }) {
  return (hookType === "before" || hookType === "after") && !running.some(({ test }) => test === parentTest);
}

/** @param {(typeof running)[number] | undefined} started */
function begin(started) {
  if (!started || started.name) return;
  if (running.length === 1) beginCaseMocks();
  enter((started.name = nameFor(file, titlesOf(started.test))));
}

/** @param {any} test */
function finish(test) {
  const at = running.findIndex((started) => started.test === test);
  if (at < 0) return;
  begin(running[at]);
  const [{ name, hasSubtests }] = running.splice(at);
  // A case cannot be taken up again, so the parts of a test around its subtests have names that a new one leaves alone.
  if (hasSubtests) enter(`${name} > (outcome)`);
  const failed = test.error || test.subtests.some((/** @type {any} */ it) => !it.passed && !it.isTodo);
  conclude(test.skipped ? "skipped" : failed ? "failed" : "passed", typeOf(test.error?.cause));
  if (at === 0) return;
  running[at - 1].hasSubtests = true;
  enter(`${name} > (afterwards)`);
}

/** @param {any} Test the prototype of tests, suites and hooks, which Node does not export */
function observeTests(Test) {
  around(Test, "hasConcurrency", (proceed, _, test) => ((test.concurrency = 1), proceed()));
  around(Test, "run", (proceed, _, test) => {
    if (test.parent && !test.hookType) running.push({ test });
    return proceed();
  });
  // Suites, tests and hooks all call their function through this.
  around(Test, "runInAsyncScope", (proceed, _, test) => {
    if (isSharedHook(test)) enter(nameFor(file, [...titlesOf(test.parentTest), `(${test.hookType})`]));
    else if (test.hookType || running.at(-1)?.test === test) begin(running.at(-1));
    return proceed();
  });
  around(Test, "postRun", (proceed, _, test) => (finish(test), proceed()));
}

/**
 * @param {Function} mock
 * @param {unknown} [method]
 */
function observed(mock, method) {
  /** @type {Function} */
  const outer = new Proxy(mock, {
    apply: (_, self, args) => (reportMockCall(outer, args), Reflect.apply(mock, self, args)),
    construct: (_, args, subclass) => (
      reportMockCall(outer, args),
      Reflect.construct(mock, args, subclass === outer ? mock : subclass)
    ),
  });
  nameMock(outer, method);
  return outer;
}

/** @param {typeof import("node:test")} nodeTest */
function install(nodeTest) {
  hideFrames();
  reportOutput();
  const tracker = Object.getPrototypeOf(nodeTest.mock);
  around(tracker, "fn", (proceed) => observed(proceed()));
  around(tracker, "method", (proceed, [owner, method]) => {
    const mock = proceed();
    if (Object.getOwnPropertyDescriptor(owner, method)?.value !== mock) return mock;
    const value = observed(mock, method);
    Object.defineProperty(owner, method, { value });
    return value;
  });
  const finder = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test") return;
      finder.disable();
      observeTests(Object.getPrototypeOf(resource));
    },
  }).enable();
  enter(nameFor(file, ["(load)"]));
}

module.exports = { install };
