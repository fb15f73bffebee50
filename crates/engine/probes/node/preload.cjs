// Loaded before every Node program, so it keeps to syntax that old versions can read.
"use strict";

if (parseInt(process.versions.node, 10) >= 20) {
  require("./start.cjs");
} else {
  const note = "Node " + process.versions.node + " is older than 20, so calls, reads and source lines are not seen";
  require("fs").appendFileSync(require("path").join(__dirname, "../channel"), JSON.stringify({ note: note }) + "\n");
}
