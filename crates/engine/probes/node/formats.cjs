// Whether a file is CommonJS or an ES module, and which file a loose import means.
"use strict";

const { existsSync, readFileSync, statSync } = require("node:fs");
const { dirname, join, resolve } = require("node:path");
const { parseFile } = require("./syntax.cjs");

const EXTENSIONS = [".ts", ".tsx", ".js", ".mjs", ".cjs"];

/** @param {string} file */
function isTypeScript(file) {
  return /\.([cm]?ts|tsx)$/.test(file);
}

/**
 * @param {string} folder
 * @returns {unknown}
 */
function packageType(folder) {
  const manifest = join(folder, "package.json");
  if (existsSync(manifest)) return JSON.parse(readFileSync(manifest, "utf8")).type;
  return folder === "/" ? undefined : packageType(dirname(folder));
}

/**
 * @param {string} file
 * @returns {"module" | "commonjs"}
 */
function formatOf(file) {
  if (/\.c[jt]s$/.test(file)) return "commonjs";
  if (/\.m[jt]s$/.test(file) || packageType(dirname(file)) === "module") return "module";
  const code = readFileSync(file, "utf8");
  if (!/^\s*(import|export)\b/m.test(code)) return "commonjs";
  if (!isTypeScript(file)) return parseFile(code)?.sourceType === "module" ? "module" : "commonjs";
  // Only the compiler can turn `import` into `require`, and not in a file that needs to be an ES module.
  const needsModule = /\bimport\.meta\b|^((export )?(const|let) .*= )?await /m.test(code);
  return needsModule || !require("./typescript.cjs").hasCompiler(file) ? "module" : "commonjs";
}

/**
 * Resolves what Node could not, as TypeScript and bundlers do.
 * @param {string} specifier
 * @param {string} importer
 */
function resolveLoosely(specifier, importer) {
  if (!specifier.startsWith("."))
    return isTypeScript(importer) ? require("./typescript.cjs").resolveAlias(specifier, importer) : undefined;
  const path = resolve(dirname(importer), specifier);
  const candidates = [
    path,
    path.replace(/\.([cm]?)js(x?)$/, ".$1ts$2"),
    path.replace(/\.js$/, ".tsx"),
    ...[path, join(path, "index")].flatMap((stem) => EXTENSIONS.map((extension) => stem + extension)),
  ];
  return candidates.find((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

module.exports = { isTypeScript, formatOf, resolveLoosely };
