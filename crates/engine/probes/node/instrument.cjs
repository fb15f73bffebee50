// Adds to a module's code the calls that hand its scope to the probe. No line moves.
"use strict";

const { chainEdits } = require("./chains.cjs");
const { request } = require("./channel.cjs");
const { follow } = require("./reexports.cjs");
const { boundBy, edited, parseFile } = require("./syntax.cjs");

/** @typedef {import("./syntax.cjs").Node} Node */
/** @typedef {(code: string) => any} Scope evaluates code at a module's top level */

/** The global through which instrumented code reaches the probe. */
const PROBE = "__unmoved__";
const SCOPE = "(__code__) => eval(__code__)";
const { stringify } = JSON;
const hasReplies =
  request.targets.some(({ stub }) => stub !== undefined) || request.cases.some(({ code }) => /\bspy\b/.test(code));

request.targets.forEach(follow);

/**
 * The statements of a module that a test runner has wrapped in a function.
 * @param {Node | undefined} node
 * @returns {Node[]}
 */
function unwrapped(node) {
  if (!node) return [];
  if (node.type === "BlockStatement") {
    return node.body.length === 1 && node.body[0].type === "BlockStatement" ? node.body[0].body : node.body;
  }
  if (node.type === "Program") return unwrapped(node.body.at(-1));
  return unwrapped(node.body ?? node.expression ?? node.properties?.[0]?.value);
}

/**
 * Whether an expression only reaches into another module.
 * @param {Node | null | undefined} node
 * @returns {boolean}
 */
function isImport(node) {
  if (node?.type === "MemberExpression") return isImport(node.object);
  if (node?.type === "AwaitExpression") return node.argument.type === "ImportExpression";
  if (node?.type !== "CallExpression") return false;
  return node.callee.name === "require" || (/^_/.test(node.callee.name) && isImport(node.arguments[0]));
}

/**
 * @param {Node} statement
 * @returns {{name: string, imported: boolean}[]}
 */
function declaredBy(statement) {
  const declaration = statement.declaration ?? statement;
  if (!declaration.type.endsWith("Declaration")) return [];
  /** @type {Node[]} */
  const declarators = declaration.declarations ?? [declaration];
  return declarators.flatMap(({ id, init }) => boundBy(id).map((name) => ({ name, imported: isImport(init) })));
}

/**
 * The statements among which `name` is declared: a module's own, or those of a function that it ends by calling at
 * once, as old scripts and the output of tsx do.
 * @param {Node[]} statements
 * @param {string} name
 * @returns {Node[] | undefined}
 */
function declaring(statements, name) {
  if (statements.some((statement) => declaredBy(statement).some((it) => it.name === name))) return statements;
  const callee = statements.at(-1)?.expression?.callee;
  const body = (callee?.object ?? callee)?.body?.body;
  return Array.isArray(body) ? declaring(body, name) : undefined;
}

/**
 * Attaches a stub or watch as soon as its function exists, so that no import or call can get the bare one.
 * @param {string} code
 * @param {Node[]} topLevel
 * @param {import("./channel.cjs").Target} target
 */
function attachments(code, topLevel, { id, path }) {
  const [first, ...rest] = path;
  const member = rest.at(-1) ?? first;
  const local = declaring(topLevel, first);
  const statements = local ?? topLevel;
  const attach = `;${PROBE}.attach(${stringify(id)}, ${Boolean(local)}, ${SCOPE});`;
  const start = statements.find((statement) => !statement.directive)?.start ?? 0;
  /** @type {import("./syntax.cjs").Edit[]} */
  const edits = [[start, start, attach]];
  for (const statement of statements) {
    const declaration = statement.declaration ?? statement;
    const declares = declaredBy(statement).some((it) => it.name === first);
    if (declares && declaration.kind === "const" && rest.length === 0) {
      edits.push([declaration.start, declaration.start + "const".length, "let  "]);
    }
    // A method that is a field is made anew for each instance.
    const members =
      declares && rest.length === 1 && declaration.type === "ClassDeclaration" ? declaration.body.body : [];
    for (const { type, key, value } of members) {
      if (type !== "PropertyDefinition" || key.name !== member || !value) continue;
      edits.push([value.start, value.start, `${PROBE}.wrap(${stringify(id)}, ${SCOPE}, `], [value.end, value.end, ")"]);
      edits.push([start, start, `${PROBE}.found(${stringify(id)});`]);
    }
    if (declares || code.slice(statement.start, statement.end).includes(member)) {
      edits.push([statement.end, statement.end, attach]);
    }
  }
  return edits;
}

/**
 * @param {string} code
 * @param {string} file
 * @param {{wrapped?: boolean, exposed?: boolean}} how `exposed` gives the driver the scope once the module has run
 */
function instrument(code, file, { wrapped = false, exposed = false }) {
  const targets = request.targets.filter((target) => target.file === file);
  const program = targets.length > 0 || exposed ? parseFile(code) : undefined;
  if (!program) return code;
  /** @type {Node[]} */
  const statements = wrapped ? unwrapped(program) : program.body;
  const edits = targets.flatMap((target) => attachments(code, statements, target));
  for (const { id, path } of wrapped ? [] : targets) {
    // A function that wraps the module may still be running when the file ends.
    if ((declaring(statements, path[0]) ?? statements) !== statements) continue;
    edits.push([code.length, code.length, `\n;${PROBE}.insist(${stringify(id)});`]);
  }
  if (exposed) {
    const variables = statements.flatMap(declaredBy).flatMap(({ name, imported }) => (imported ? [] : [name]));
    const expose = `;${PROBE}.expose(${stringify(file)}, ${stringify(variables)}, ${SCOPE});`;
    // A CommonJS module may return early, as in `if (require.main !== module) return`.
    const returns = statements.find(({ type, consequent }) => [type, consequent?.type].includes("ReturnStatement"));
    if (returns) edits.push([returns.start, returns.start, expose]);
    edits.push([code.length, code.length, `\n${expose}`]);
  }
  // Two targets may ask for the same `const` to be changed.
  const distinct = new Map(edits.map((edit) => [`${edit}`, edit])).values();
  return edited(code, [...distinct, ...(exposed && hasReplies ? chainEdits(program, `${PROBE}.chained`) : [])]);
}

module.exports = { PROBE, instrument };
