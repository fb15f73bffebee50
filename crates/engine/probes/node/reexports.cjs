// Follows a name through `import` and `export … from` to the file that declares it. It goes by the text, so that
// TypeScript needs no compiler here.
"use strict";

const { existsSync, readFileSync } = require("node:fs");
const { resolveLoosely } = require("./formats.cjs");
const { projectFile } = require("./sites.cjs");

const COMMENTS = /^\s*\/\*[^]*?\*\/|(?:^|\s)\/\/.*/gm;
const IMPORTS = /(?:^|;)\s*(?:import|export)\s*(?:[\w$]+\s*,\s*)?(?:\{([^}]*)\}|\*)\s*from\s*["']([^"']+)["']/gm;
const DECLARATIONS =
  /(?:^|\bexport\s+)(?:(?:default|async|abstract)\s+)*(?:function|class|const|let|var)[\s*]+([\p{L}\d_$]+)/gmu;

/**
 * @param {string} file
 * @param {string} name
 * @param {Set<string>} seen
 * @returns {{file: string, name: string} | undefined}
 */
function declarationOf(file, name, seen = new Set()) {
  if (seen.has(`${file}:${name}`) || !existsSync(file)) return undefined;
  seen.add(`${file}:${name}`);
  const code = readFileSync(file, "utf8").replace(COMMENTS, "");
  if ([...code.matchAll(DECLARATIONS)].some((match) => match[1] === name)) return { file, name };
  for (const [, list = name, specifier] of code.matchAll(IMPORTS)) {
    const pairs = list.split(",").map((entry) => entry.trim().split(/\s+as\s+/));
    const original = pairs.find((pair) => pair.at(-1) === name)?.[0];
    const next = original && resolveLoosely(specifier, file);
    const found = next && projectFile(next) && declarationOf(next, original, seen);
    if (found) return found;
  }
  return undefined;
}

/**
 * Points a target at its declaration. Its events keep the name that the scenario gave.
 * @param {import("./channel.cjs").Target} target
 */
function follow(target) {
  const declaration = declarationOf(target.file, target.path[0]);
  if (declaration) [target.file, target.path[0]] = [declaration.file, declaration.name];
}

module.exports = { follow };
