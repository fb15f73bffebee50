// Loaded before every Node program, so it keeps to syntax that old versions can read.
"use strict";

const version = process.versions.node;

if (parseInt(version, 10) >= 20) {
  require("./start.cjs");
} else {
  const isDriver = process.argv[1] === __dirname + "/driver.cjs";
  const message = isDriver
    ? { error: "cases need Node 20 or later, and the one on PATH is " + version }
    : { note: "Node " + version + " is older than 20, which the probe needs" };
  require("fs").appendFileSync(__dirname + "/../channel", JSON.stringify(message) + "\n");
  if (isDriver) process.exit(2);
}
