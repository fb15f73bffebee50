// Names a suite's own mocks, and reports calls on them. A name comes from the test, which a refactor leaves alone.
"use strict";

const { event } = require("./channel.cjs");
const { projectFrame, site, textFrom } = require("./sites.cjs");
const { payload, standIns } = require("./values.cjs");

/** The variable or property in front of `jest.fn(`, in a test's compiled code. */
const ASSIGNED = /([\p{L}\d_$]+)["'\]]*\s*[:=]\s*(?:\(0, )?[\w$.]*\)?$/u;

/** How many mocks have each name: those of the file, and with them those of the running test. */
let counts = { file: new Map(), test: /** @type {Map<string, number> | undefined} */ (undefined) };

function forgetFileMocks() {
  counts = { file: new Map(), test: undefined };
}

function beginCaseMocks() {
  counts.test = new Map(counts.file);
}

function forgetCaseMocks() {
  counts.test = undefined;
}

/**
 * @param {object} mock
 * @param {unknown} [given] the method that it replaces; otherwise it is named after what it is being assigned to
 */
function nameMock(mock, given) {
  if (standIns.has(mock)) return;
  const frame = given ? undefined : projectFrame();
  const name = given ? String(given) : (ASSIGNED.exec((frame && textFrom(frame)?.before) ?? "")?.[1] ?? "mock");
  const known = counts.test ?? counts.file;
  const count = (known.get(name) ?? 0) + 1;
  known.set(name, count);
  standIns.set(mock, { name: count === 1 ? name : `${name} ${count}` });
}

/**
 * @param {Function} mock
 * @param {unknown[]} args
 */
function reportMockCall(mock, args) {
  nameMock(mock, mock.name || "mock");
  event("call", `${standIns.get(mock)?.name}`, payload({ args: [...args] }), site());
}

module.exports = { nameMock, reportMockCall, beginCaseMocks, forgetCaseMocks, forgetFileMocks };
