// Takes the place of Jest's reporters, which hold output back and print it in the middle of later tests.
"use strict";

const { relative } = require("node:path");
const { request, send } = require("./channel.cjs");

module.exports = class {
  /**
   * @param {unknown} _
   * @param {{testFilePath: string, testExecError?: {message: string}}} result
   */
  onTestResult(_, { testFilePath, testExecError }) {
    const cause = testExecError?.message.trim().split("\n")[0];
    if (cause !== undefined) send({ note: `Jest could not run ${relative(request.project, testFilePath)}: ${cause}` });
  }
};
