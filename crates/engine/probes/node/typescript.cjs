// Compiles TypeScript with the project's compiler, or else with Node's own.
"use strict";

const Module = require("node:module");
const { dirname } = require("node:path");

/** @typedef {typeof import("typescript")} Compiler */

/** @type {Compiler | null | undefined} */
let compiler;

/** @param {string} file */
function compilerFor(file) {
  if (compiler !== undefined) return compiler;
  // The compiler raises this limit for everyone.
  const { stackTraceLimit } = Error;
  try {
    const found = Module.createRequire(file)("typescript");
    // From version 7 the package is a native program, without this function.
    compiler = /** @type {Compiler | null} */ (found.transpileModule ? found : null);
  } catch {
    compiler = null;
  }
  Error.stackTraceLimit = stackTraceLimit;
  return compiler;
}

/** @type {Map<string | undefined, import("typescript").CompilerOptions>} */
const configurations = new Map();

/**
 * @param {Compiler} ts
 * @param {string} file
 */
function optionsFor(ts, file) {
  const path = ts.findConfigFile(dirname(file), ts.sys.fileExists);
  let options = configurations.get(path);
  if (!options) {
    const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
    options = (path && ts.getParsedCommandLineOfConfigFile(path, {}, host)?.options) || { esModuleInterop: true };
    configurations.set(path, options);
  }
  return options;
}

/**
 * @param {string} code
 * @param {string} file
 */
function strip(code, file) {
  if (!Module.stripTypeScriptTypes) {
    throw new Error(
      `${file} is TypeScript, which needs the package typescript (npm install -D typescript) or Node 22.13`,
    );
  }
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return Module.stripTypeScriptTypes(code, { mode: "transform", sourceMap: true, sourceUrl: file }).replace(
      /^\/\/# sourceURL=.*/m,
      "",
    );
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** @type {Map<string, string>} */
const outputs = new Map();

/**
 * @param {string} code
 * @param {string} file
 * @param {"module" | "commonjs"} format
 * @returns {string}
 */
function compile(code, file, format) {
  const key = `${format} ${file} ${code}`;
  const output = outputs.get(key) ?? transpile(code, file, format);
  outputs.set(key, output);
  return output;
}

/** @type {typeof compile} */
function transpile(code, file, format) {
  const ts = compilerFor(file);
  if (!ts) return strip(code, file);
  const own = optionsFor(ts, file);
  const { outputText, diagnostics = [] } = ts.transpileModule(code, {
    // The extension would overrule the format.
    fileName: file.replace(/\.[cm]ts$/, ".ts"),
    reportDiagnostics: true,
    compilerOptions: {
      esModuleInterop: own.esModuleInterop ?? true,
      experimentalDecorators: own.experimentalDecorators,
      emitDecoratorMetadata: own.emitDecoratorMetadata,
      useDefineForClassFields:
        own.useDefineForClassFields ?? (own.target ?? ts.ScriptTarget.ES2022) >= ts.ScriptTarget.ES2022,
      jsx: own.jsx === ts.JsxEmit.React ? own.jsx : ts.JsxEmit.ReactJSX,
      jsxFactory: own.jsxFactory,
      jsxImportSource: own.jsxImportSource,
      target: ts.ScriptTarget.ES2022,
      module: format === "module" ? ts.ModuleKind.ESNext : ts.ModuleKind.CommonJS,
      inlineSourceMap: true,
    },
  });
  const fault = diagnostics.find((diagnostic) => diagnostic.file);
  if (!fault?.file) return outputText;
  const { line } = fault.file.getLineAndCharacterOfPosition(fault.start ?? 0);
  throw new SyntaxError(`${ts.flattenDiagnosticMessageText(fault.messageText, " ")} (${file}:${line + 1})`);
}

/**
 * Follows `paths` and `baseUrl` of tsconfig.json.
 * @param {string} specifier
 * @param {string} importer
 */
function resolveAlias(specifier, importer) {
  const ts = compilerFor(importer);
  const file = ts?.resolveModuleName(specifier, importer, optionsFor(ts, importer), ts.sys).resolvedModule
    ?.resolvedFileName;
  return file?.endsWith(".d.ts") ? undefined : file;
}

/**
 * Compiling to CommonJS leaves no variable for an imported name. This gives the code that stands for each.
 * @param {string} code
 * @param {string} file
 */
function importedNames(code, file) {
  /** @type {Map<string, string>} */
  const names = new Map();
  const ts = compilerFor(file);
  if (!ts) return names;
  for (const statement of ts.createSourceFile(file, code, ts.ScriptTarget.Latest, true).statements) {
    if (!ts.isImportDeclaration(statement) || !statement.importClause || statement.importClause.isTypeOnly) continue;
    const module = `require(${statement.moduleSpecifier.getText()})`;
    const { name, namedBindings } = statement.importClause;
    if (name) names.set(name.text, `(${module}.__esModule ? ${module}.default : ${module})`);
    if (!namedBindings) continue;
    if (ts.isNamespaceImport(namedBindings)) names.set(namedBindings.name.text, module);
    else
      for (const it of namedBindings.elements)
        names.set(it.name.text, `${module}.${(it.propertyName ?? it.name).text}`);
  }
  return names;
}

module.exports = {
  hasCompiler: (/** @type {string} */ file) => Boolean(compilerFor(file)),
  compile,
  strip,
  resolveAlias,
  importedNames,
};
