// Node's hooks for ES modules. They run in a thread of their own.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(import.meta.url);
const { request } = /** @type {typeof import("./channel.cjs")} */ (require("./channel.cjs"));
const { formatOf, isTypeScript, resolveLoosely } = /** @type {typeof import("./formats.cjs")} */ (
  require("./formats.cjs")
);
const { PROBE, instrument } = /** @type {typeof import("./instrument.cjs")} */ (require("./instrument.cjs"));
const { pathOf, projectFile } = /** @type {typeof import("./sites.cjs")} */ (require("./sites.cjs"));
const { compile } = /** @type {typeof import("./typescript.cjs")} */ (require("./typescript.cjs"));
const { patchVitest } = /** @type {typeof import("./vitest-patches.cjs")} */ (require("./vitest-patches.cjs"));

let isDriver = false;
/** Node loads a URL once, so the driver asks for each fresh copy of the source with a new query. All imports get it. */
let query = "";

/** @param {{isDriver: boolean}} data */
export function initialize(data) {
  isDriver = data.isDriver;
}

/** @type {import("node:module").ResolveHook} */
export async function resolve(specifier, context, next) {
  if (!isDriver) return next(specifier, context);
  query = /\?unmoved=\d+;$/.exec(specifier)?.[0] ?? query;
  let resolved;
  try {
    resolved = await next(specifier, context);
  } catch (error) {
    const file = context.parentURL && resolveLoosely(specifier, pathOf(context.parentURL));
    if (!file) throw error;
    resolved = { url: pathToFileURL(file).href, shortCircuit: true };
  }
  const { url } = resolved;
  if (!url.startsWith("file:") || url.includes("?")) return resolved;
  return { ...resolved, url: url + query };
}

/** @type {Map<string, string>} */
const sources = new Map();

/**
 * @param {string} file
 * @param {string} code
 */
function prepare(file, code) {
  const plain = isTypeScript(file) ? compile(code, file, "module") : code;
  const result = instrument(plain, file, { exposed: isDriver });
  if (!isDriver) return result;
  // The main thread finds sites in the compiled code, and the module must not see the query.
  const url = plain.includes("import.meta") ? `import.meta.url = ${JSON.stringify(pathToFileURL(file))};` : "";
  const start = result.startsWith("#!") ? result.indexOf("\n") + 1 : 0;
  const shifted = result.slice(0, start) + url + result.slice(start);
  return `${shifted}\n${PROBE}.compiled(${JSON.stringify(file)}, ${JSON.stringify(shifted)});`;
}

/** @type {import("node:module").LoadHook} */
export async function load(url, context, next) {
  if (!url.startsWith("file:")) return next(url, context);
  const file = pathOf(url);
  if (file.includes("/@vitest/")) {
    const loaded = await next(url, context);
    return loaded.format === "module" ? { ...loaded, source: patchVitest(file, `${loaded.source}`) } : loaded;
  }
  const isWanted = (isDriver && projectFile(file)) || request.targets.some((target) => target.file === file);
  if (!isWanted || !/\.([cm]?[jt]s|tsx)$/.test(file)) return next(url, context);
  if (formatOf(file) !== "module" && !(isDriver && /\.tsx?$/.test(file))) {
    return isDriver ? { format: "commonjs", shortCircuit: true } : next(url, context);
  }
  const code = readFileSync(file, "utf8");
  const source = sources.get(file + code) ?? prepare(file, code);
  sources.set(file + code, source);
  return { format: "module", source, shortCircuit: true };
}
