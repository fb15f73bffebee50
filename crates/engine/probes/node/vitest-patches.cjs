// Vitest has no way to add hooks from outside its configuration, so a few of its functions are wrapped as they load.
"use strict";

const { PROBE } = require("./instrument.cjs");

/** @type {[RegExp, string[]][]} */
const WRAPPED = [
  [/\/@vitest\/runner\/dist\//, ["runTest", "callSuiteHook", "collectTests"]],
  [/\/@vitest\/spy\/dist\//, ["fn", "spyOn"]],
];
/** The line that numbers a mock's call, up to version 3 and since, with the variable that holds the mock. */
const CALLS = [
  ["invocations.push(++callOrder);", "stub"],
  ["registerCalls(args, state, prototypeState);", "mock"],
];

/**
 * @param {string} file
 * @param {string} code
 */
function patchVitest(file, code) {
  const names = WRAPPED.find(([path]) => path.test(file))?.[1] ?? [];
  const declared = names.filter((name) => new RegExp(`^(async )?function ${name}\\(`, "m").test(code));
  if (declared.length === 0) return code;
  const wraps = declared.map((name) => `${name} = ${PROBE}.vitest?.("${name}", ${name}) ?? ${name};`).join("");
  return (
    wraps + CALLS.reduce((text, [line, mock]) => text.replace(line, `$& ${PROBE}.mockCalled?.(${mock}, args);`), code)
  );
}

module.exports = { patchVitest };
