// `node --test` runs several files at once, and takes no option against that from the environment. It starts them in
// order of name, so each waits here until those before it have ended.
"use strict";

const { readFileSync, readdirSync } = require("node:fs");

/** On the virtual clock, which moves only while the running file waits too. */
const PAUSE_MILLISECONDS = 100;

/**
 * @param {number | string} pid
 * @param {string} name
 */
function read(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/** @param {number | string} pid */
function wordsOf(pid) {
  return read(pid, "cmdline").split("\0").filter(Boolean);
}

function awaitTurn() {
  if (!wordsOf(process.ppid).includes("--test")) return;
  const own = `${wordsOf("self").at(-1)}`;
  /** @param {string} pid */
  const isEarlier = (pid) =>
    read(pid, "status").includes(`\nPPid:\t${process.ppid}\n`) && (wordsOf(pid).at(-1) ?? own) < own;
  const earlier = readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && isEarlier(pid));
  while (earlier.some(isEarlier)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MILLISECONDS);
}

module.exports = { awaitTurn };
