// What the adapters of all test runners share: cases, and the output of the code under test.
"use strict";

const { relative } = require("node:path");
const { beginCase, endCase, event, explained, request } = require("./channel.cjs");
const { around } = require("./hooks.cjs");
const { forgetCaseMocks } = require("./mocks.cjs");
const { classOf } = require("./objects.cjs");
const { frames, site } = require("./sites.cjs");
const { payload } = require("./values.cjs");

const STREAMS = /** @type {const} */ (["stdout", "stderr"]);

/** How often each name has been used, since two tests may share one. @type {Map<string, number>} */
const uses = new Map();
/** What has been printed since the last newline. */
const unfinished = { stdout: "", stderr: "" };
let isOpen = false;

/**
 * @param {string} file
 * @param {string[]} titles of the groups around a test or hook, then its own
 */
function nameFor(file, titles) {
  const name = [relative(request.project, file), ...titles].join(" > ");
  const count = (uses.get(name) ?? 0) + 1;
  uses.set(name, count);
  return count === 1 ? name : `${name} (${count})`;
}

function flush() {
  for (const stream of STREAMS) {
    if (unfinished[stream]) event("log", stream, payload({ text: unfinished[stream], newline: false }));
    unfinished[stream] = "";
  }
}

function leave() {
  if (!isOpen) return;
  flush();
  isOpen = false;
  endCase();
}

/** @param {string} name */
function enter(name) {
  leave();
  isOpen = true;
  beginCase(name, false);
}

/** @param {any} thrown */
function typeOf(thrown) {
  return Object(thrown) === thrown ? classOf(thrown).names[0] : undefined;
}

/**
 * Ends a test's case.
 * @param {"passed" | "failed" | "skipped"} outcome
 * @param {string} [type] of what was thrown
 */
function conclude(outcome, type) {
  flush();
  event("exit", "test", payload(outcome === "failed" && type ? { outcome, error: type } : { outcome }));
  leave();
  forgetCaseMocks();
}

/**
 * @param {"stdout" | "stderr"} stream
 * @param {string} text
 */
function print(stream, text) {
  if (!isOpen) return;
  const lines = (unfinished[stream] + text).split("\n");
  unfinished[stream] = lines.pop() ?? "";
  for (const line of lines) event("log", stream, JSON.stringify(line.toWellFormed()), site());
}

/** A worker's streams lead to its runner, so the tracer sees only the runner's rendering of them. */
function reportOutput() {
  for (const stream of STREAMS) {
    around(process[stream], "write", (proceed, [chunk]) => {
      // Node's reporters write from a pipeline, with nothing else on the stack.
      const isPrograms = frames().some((frame) =>
        /^(?!node:)|^node:internal\/console/.test(frame.getFileName() ?? "node:"),
      );
      if (isPrograms) print(stream, typeof chunk === "string" ? chunk : Buffer.from(chunk).toString());
      return explained(proceed);
    });
  }
}

module.exports = { typeOf, nameFor, enter, leave, conclude, print, reportOutput };
