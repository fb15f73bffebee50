// Passes the project's modules through `instrument`, whichever way they are loaded.
"use strict";

const Module = require("node:module");
const { pathToFileURL } = require("node:url");
const vm = require("node:vm");
const { isMainThread } = require("node:worker_threads");
const { request } = require("./channel.cjs");
const { around, replace } = require("./hooks.cjs");
const { PROBE, instrument } = require("./instrument.cjs");
const { compiled, hideFrames, pathOf, projectFile } = require("./sites.cjs");

/** What instrumented code calls. The driver and the Vitest adapter add to it. @type {Record<string, Function>} */
const probe = {
  ...require("./collaborators.cjs"),
  chained: require("./spies.cjs").chained,
  compiled: (/** @type {string} */ file, /** @type {string} */ code) => compiled.set(file, { code }),
};

const isDriver = process.argv[1] === `${__dirname}/driver.cjs`;
let installed = false;
let registered = false;

/** @param {object} global */
function installIn(global) {
  Object.defineProperty(global, PROBE, { value: probe, configurable: true });
}

/** Node runs the hooks for ES modules in a thread, which takes a while to start. */
function hookImports() {
  if (registered || !isMainThread) return;
  registered = true;
  Module.register?.(pathToFileURL(`${__dirname}/import-hooks.mjs`), { data: { isDriver } });
}

/** Cases load each module many times. @type {Map<string, {code: string, result: string}>} */
const prepared = new Map();

/**
 * @param {string} code
 * @param {unknown} name
 * @param {Parameters<typeof instrument>[2]} how
 */
function prepare(code, name, how) {
  const file = typeof name === "string" && pathOf(name);
  if (!file || !(projectFile(file) || request.targets.some((target) => target.file === file))) return code;
  let known = prepared.get(file);
  if (known?.code !== code) {
    prepared.set(file, (known = { code, result: instrument(code, file, how) }));
    compiled.set(file, { code: known.result });
  }
  return known.result;
}

/** Jest and Vitest compile modules themselves. */
function hookScripts() {
  /** @type {(args: any[]) => any[]} */
  const script = ([code, options, ...rest]) => [prepare(code, options?.filename, { wrapped: true }), options, ...rest];
  replace(vm, "Script", { construct: (Script, args, subclass) => Reflect.construct(Script, script(args), subclass) });
  replace(vm, "SourceTextModule", {
    construct: (Text, [code, options], subclass) =>
      Reflect.construct(Text, [prepare(code, options?.identifier, {}), options], subclass),
  });
  around(vm, "runInThisContext", (proceed, args) => proceed(script(args)));
  around(vm, "compileFunction", (proceed, [code, names, options]) =>
    proceed([prepare(code, options?.filename, {}), names, options]),
  );
}

/** @param {string} file */
function mayBeImported(file) {
  const { formatOf } = require("./formats.cjs");
  try {
    return formatOf(file) === "module";
  } catch {
    return false;
  }
}

function install() {
  if (installed) return;
  installed = true;
  installIn(globalThis);
  hideFrames();
  around(Module.prototype, "_compile", (proceed, [code, file, ...rest]) => {
    if (isDriver && !file.startsWith(__dirname) && /\bimport\(/.test(code) && projectFile(file)) hookImports();
    // Node is about to strip the types itself, but they must be gone before the code can be parsed.
    if (/-?typescript$/.test(rest[0]) && request.targets.some((target) => target.file === file)) {
      code = require("./typescript.cjs").strip(code, file);
    }
    return proceed([prepare(code, file, { exposed: isDriver }), file, ...rest]);
  });
  if (!isDriver && request.targets.some(({ file }) => mayBeImported(file))) hookImports();
}

module.exports = { probe, install, installIn, hookImports, hookScripts, importsAreHooked: () => registered };
