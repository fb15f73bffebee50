// Puts the hooks in place. What few programs need is loaded when one does.
"use strict";

/** Under Node's permission model the probe could not read its request. */
if (!process.permission) {
  const { request, send } = require("./channel.cjs");
  const { after, whenLoaded } = require("./hooks.cjs");
  const { isMainThread } = require("node:worker_threads");

  send({ hello: "node" });
  require("./random.cjs").install();
  require("./reads.cjs").install();
  require("./effects.cjs").install();

  whenLoaded("sqlite", (sqlite) => require("./sqlite.cjs").observeBuiltIn(sqlite));
  after(process, "dlopen", (_, [module, file]) => {
    if (/better[_-]sqlite3/.test(file)) require("./sqlite.cjs").observeAddon(module.exports);
  });

  if (request.targets.length > 0) require("./loader.cjs").install();
  if (isMainThread) {
    const program = process.argv[1] ?? "";
    if (process.env.NODE_TEST_CONTEXT) require("./turns.cjs").awaitTurn();
    whenLoaded("test", (test) => require("./node-test.cjs").install(test));
    if (/\/\.?bin\/jest(\.js)?$|\/react-scripts\/scripts\/test/.test(program)) require("./jest.cjs").install();
    if (/\/\.?bin\/vitest$|\/vitest\/vitest\.mjs$/.test(program)) require("./vitest.cjs").configure();
    if (process.env.VITEST && /\/(tinypool|vitest)\/dist\//.test(program)) require("./vitest.cjs").install();
  }
  require("node:module").syncBuiltinESMExports();
}
