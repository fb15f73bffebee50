// Vitest.
"use strict";

/** In the main process: one file at a time, each in a process, in an order that no earlier run sways. */
function configure() {
  const ours = /^--(no-)?(pool|cache|file-?parallelism|max-?concurrency|disable-?console-?intercept)(=|$)/i;
  const takesValue = /^--(pool|max-?concurrency)$/i;
  const kept = process.argv.filter((word, at, all) => !ours.test(word) && !takesValue.test(all[at - 1]));
  process.argv = [
    ...kept,
    "--pool=forks",
    "--no-cache",
    "--no-file-parallelism",
    "--maxConcurrency=1",
    "--disableConsoleIntercept",
  ];
}

/**
 * @param {any} task a test, a suite or a file
 * @returns {string[]}
 */
function titlesOf(task) {
  return !task || "filepath" in task ? [] : [...titlesOf(task.suite), task.name];
}

/** In a worker. */
function install() {
  const loader = require("./loader.cjs");
  const { beginCaseMocks, forgetFileMocks, nameMock, reportMockCall } = require("./mocks.cjs");
  const { conclude, enter, leave, nameFor, reportOutput } = require("./suite.cjs");

  /** Concurrent suites start their tests and hooks together. @type {Promise<unknown>} */
  let queue = Promise.resolve();
  /** @param {() => Promise<unknown>} work */
  const inTurn = (work) => (queue = queue.then(work, work));

  /** @type {Record<string, (proceed: () => any, args: any[]) => unknown>} */
  const wrappers = {
    async collectTests(proceed, [[spec]]) {
      forgetFileMocks();
      enter(nameFor(spec.filepath ?? spec, ["(load)"]));
      const files = await proceed();
      const error = files[0]?.result?.errors?.[0];
      if (error) conclude("failed", error.name);
      leave();
      return files;
    },
    callSuiteHook(proceed, [suite, , type]) {
      if (!type.endsWith("All")) return proceed();
      return inTurn(() => {
        enter(nameFor((suite.file ?? suite).filepath, [...titlesOf(suite), `(${type})`]));
        return proceed().finally(leave);
      });
    },
    runTest: (proceed, [test]) =>
      inTurn(async () => {
        enter(nameFor(test.file.filepath, titlesOf(test)));
        beginCaseMocks();
        await proceed();
        const { state, errors } = test.result ?? {};
        conclude(state === "pass" ? "passed" : state === "fail" ? "failed" : "skipped", errors?.[0]?.name);
      }),
    fn(proceed) {
      const mock = proceed();
      nameMock(mock);
      return mock;
    },
    spyOn(proceed, [, method]) {
      const mock = proceed();
      nameMock(mock, method);
      return mock;
    },
  };
  loader.probe.mockCalled = reportMockCall;
  /** @type {(name: string, original: Function) => Function} */
  loader.probe.vitest = (name, original) =>
    new Proxy(original, { apply: (_, self, args) => wrappers[name](() => Reflect.apply(original, self, args), args) });
  loader.install();
  loader.hookScripts();
  loader.hookImports();
  reportOutput();
}

module.exports = { configure, install };
