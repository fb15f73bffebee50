// Loads a fresh copy of a call scenario's source, and of all that it imports.
"use strict";

const { readFileSync } = require("node:fs");
const Module = require("node:module");
const { pathToFileURL } = require("node:url");
const { send } = require("./channel.cjs");
const { formatOf, resolveLoosely } = require("./formats.cjs");
const { around } = require("./hooks.cjs");
const loader = require("./loader.cjs");
const { compile } = require("./typescript.cjs");

function install() {
  loader.install();
  for (const extension of [".ts", ".cts", ".mts", ".tsx"]) {
    require.extensions[extension] = (module, file) =>
      Reflect.get(module, "_compile").call(module, compile(readFileSync(file, "utf8"), file, "commonjs"), file);
  }
  around(Module, "_resolveFilename", (proceed, [specifier, parent]) => {
    try {
      return proceed();
    } catch (error) {
      const file = parent?.filename && resolveLoosely(specifier, parent.filename);
      if (!file) throw error;
      return file;
    }
  });
}

let copies = 0;
/** @type {string | undefined} */
let format;

/** @param {string} file */
async function loadFresh(file) {
  format ??= formatOf(file);
  for (const loaded of Object.keys(require.cache)) if (!loaded.startsWith(__dirname)) delete require.cache[loaded];
  const query = copies++ === 0 ? "" : `?unmoved=${copies};`;
  // Stack traces show it.
  if (query && loader.importsAreHooked()) send({ alias: query, as: "" });
  if (format === "module") {
    loader.hookImports();
    await import(pathToFileURL(file) + query);
  } else {
    // This tells the hooks the query for what the source imports later.
    if (loader.importsAreHooked()) await import(`data:text/javascript,//${query}`);
    Module.createRequire(file)(file);
  }
}

module.exports = { install, loadFresh };
