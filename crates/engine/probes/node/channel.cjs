// The request, and the way back to the tracer.
/// <reference path="untyped.d.ts" />
"use strict";

const { openSync, readFileSync, writeSync } = require("node:fs");
const { join, resolve } = require("node:path");
const { stringify } = JSON;

/** @typedef {[file: string, line: number] | null} Site */
/**
 * A `stub` or `watch`. `path` leads to it in `file`.
 * @typedef {{id: string, file: string, name: string, path: string[], stub: string | undefined}} Target
 */

/**
 * @type {{project: string, toolchain_folders: string[], source: string | null, cases: {name: string, code: string}[],
 *   stub: Record<string, string>, watch: string[]}}
 */
const asked = JSON.parse(readFileSync(join(__dirname, "../request.json"), "utf8"));

/** @type {Target[]} */
const targets = [...Object.keys(asked.stub), ...asked.watch].flatMap((id) => {
  const [, file, name] = /^(.*\.(?:[cm]?[jt]s|[jt]sx)):(.*)$/.exec(id) ?? [];
  return file ? [{ id, file: resolve(asked.project, file), name, path: name.split("."), stub: asked.stub[id] }] : [];
});

const channel = openSync(join(__dirname, "../channel"), "a");

const run = {
  /** Counts the cases begun. What is kept for one case is kept with this number. */
  case: 0,
  /** Events are dropped while this is set. */
  muted: false,
  /** Counts what may not be done twice in one process with the same result, such as file changes and random draws. */
  marks: 0,
};

/** @param {object} message */
function send(message) {
  writeSync(channel, `${stringify(message)}\n`);
}

/**
 * @param {string} kind
 * @param {string} target
 * @param {string} payload as JSON
 * @param {Site} site
 */
function event(kind, target, payload, site = null) {
  if (run.muted) return;
  const place = site ? `,"site":${stringify(site)}` : "";
  writeSync(channel, `{"event":"${kind}","target":${stringify(target.toWellFormed())},"payload":${payload}${place}}\n`);
}

/**
 * @param {string} name
 * @param {boolean} isolated
 */
function beginCase(name, isolated) {
  run.case++;
  send({ case: name.toWellFormed(), isolated });
}

function endCase() {
  send({ case: null });
}

/**
 * Runs `work`, whose output and file changes are no events.
 * @template T
 * @param {() => T} work
 */
function explained(work) {
  send({ explains: true });
  try {
    return work();
  } finally {
    send({ explains: false });
  }
}

/**
 * Gives a value that is made anew in each case.
 * @template T
 * @param {() => T} make
 * @returns {() => T}
 */
function perCase(make) {
  let madeIn = -1;
  /** @type {T} */
  let value;
  return () => {
    if (madeIn !== run.case) [value, madeIn] = [make(), run.case];
    return value;
  };
}

const exit = process.reallyExit.bind(process);

/**
 * Ends the run for bad input.
 * @param {string} cause
 * @returns {never}
 */
function refuse(cause) {
  send({ error: cause.toWellFormed() });
  return exit(2);
}

module.exports = {
  request: { ...asked, targets },
  run,
  send,
  event,
  beginCase,
  endCase,
  explained,
  perCase,
  refuse,
  exit,
};
