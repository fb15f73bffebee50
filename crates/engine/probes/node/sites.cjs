// Finds the project's code on the stack.
"use strict";

const { readFileSync } = require("node:fs");
const Module = require("node:module");
const { fileURLToPath } = require("node:url");
const { request } = require("./channel.cjs");

/** @typedef {import("./channel.cjs").Site} Site */

const { captureStackTrace } = Error;
/** Enough to get out of a logging or database package. */
const DEPTH = 40;

/** What each file was compiled to. @type {Map<string, {code: string, map?: Module.SourceMap | null}>} */
const compiled = new Map();
/** @type {Map<string, string | null>} */
const projectFiles = new Map();

/** @param {string} name a path or a file URL */
function pathOf(name) {
  return name.startsWith("file:") ? fileURLToPath(name) : name;
}

/**
 * The path of a script, if it is the project's code.
 * @param {string | null | undefined} name
 */
function projectFile(name) {
  if (!name) return null;
  let file = projectFiles.get(name);
  if (file === undefined) {
    const path = pathOf(name);
    const folders = path.slice(request.project.length).split("/");
    const own = path.startsWith(`${request.project}/`) && !folders.some((it) => request.toolchain_folders.includes(it));
    projectFiles.set(name, (file = own ? path : null));
  }
  return file;
}

/** @param {NodeJS.CallSite} frame */
function isProbe(frame) {
  return frame.getFileName()?.includes(__dirname) ?? false;
}

/** @type {(error: Error, stack: NodeJS.CallSite[]) => NodeJS.CallSite[]} */
const unformatted = (_, stack) => stack;

/** The stack without the probe's own frames, innermost first. */
function frames(depth = DEPTH) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  // A program may have frozen `Error`.
  if (!Reflect.set(Error, "prepareStackTrace", unformatted)) return [];
  Error.stackTraceLimit = depth;
  /** @type {{stack?: NodeJS.CallSite[]}} */
  const holder = {};
  captureStackTrace(holder, frames);
  const { stack } = holder;
  Error.prepareStackTrace = prepareStackTrace;
  Error.stackTraceLimit = stackTraceLimit;
  return Array.isArray(stack) ? stack.filter((frame) => !isProbe(frame)) : [];
}

/** @param {string} name */
function sourceMap(name) {
  const script = compiled.get(pathOf(name));
  if (!script) return Module.findSourceMap(name);
  if (script.map === undefined) {
    const inline = [...script.code.matchAll(/^\/\/# sourceMappingURL=data:.*?base64,(.*)$/gm)].at(-1);
    script.map = inline ? new Module.SourceMap(JSON.parse(Buffer.from(inline[1], "base64").toString())) : null;
  }
  return script.map;
}

/**
 * @param {string | null | undefined} script
 * @param {number} line
 * @param {number} column
 * @returns {Site}
 */
function siteAt(script, line, column) {
  const file = projectFile(script);
  if (!script || !file) return null;
  const entry = sourceMap(script)?.findEntry(line - 1, column - 1);
  if (!entry || !("originalLine" in entry)) return [file, line];
  return [projectFile(entry.originalSource) ?? file, entry.originalLine + 1];
}

/** @param {NodeJS.CallSite | undefined} frame */
function siteOf(frame) {
  return frame ? siteAt(frame.getFileName(), frame.getLineNumber() ?? 1, frame.getColumnNumber() ?? 1) : null;
}

/** The innermost frame of the project's code. */
function projectFrame() {
  return frames().find((frame) => projectFile(frame.getFileName()));
}

function site() {
  return siteOf(projectFrame());
}

/** The site of the hooked function's own caller, if that is the project's code. */
function callerSite() {
  return siteOf(frames(8).find((frame) => frame.getFileName() || frame.isEval()));
}

/** @type {Map<string, {text: string, starts: number[]}>} */
const scripts = new Map();

/**
 * The code on a frame's line up to its position, and all the code from there.
 * @param {NodeJS.CallSite} frame
 */
function textFrom(frame) {
  const file = pathOf(frame.getFileName() ?? "");
  let text = compiled.get(file)?.code ?? scripts.get(file)?.text;
  try {
    text ??= readFileSync(file, "utf8");
  } catch {
    return undefined;
  }
  let script = scripts.get(file);
  if (script?.text !== text) {
    scripts.set(file, (script = { text, starts: [0, ...Array.from(text.matchAll(/\n/g), (end) => end.index + 1)] }));
  }
  const start = script.starts[(frame.getLineNumber() ?? 1) - 1];
  const position = start + (frame.getColumnNumber() ?? 1) - 1;
  return { before: text.slice(start, position), after: text.slice(position) };
}

let hidden = false;

/** Keeps the probe out of stack traces, for when its frames lie under the program's. */
function hideFrames() {
  if (hidden) return;
  hidden = true;
  /** @type {(error: Error, stack: NodeJS.CallSite[]) => string} */
  const plain = (error, stack) => [Error.prototype.toString.call(error), ...stack].join("\n    at ");
  const format = Error.prepareStackTrace ?? plain;
  Error.prepareStackTrace = (error, stack) =>
    format(
      error,
      stack.filter((frame) => !isProbe(frame)),
    );
}

module.exports = {
  compiled,
  pathOf,
  projectFile,
  frames,
  projectFrame,
  siteAt,
  siteOf,
  site,
  callerSite,
  textFrom,
  hideFrames,
};
