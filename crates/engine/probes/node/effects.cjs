// Tells the tracer which line of the project is behind the output, file changes and spawns that it sees.
"use strict";

const fs = require("node:fs");
const { resolve } = require("node:path");
const { run, send } = require("./channel.cjs");
const { around, before, whenLoaded } = require("./hooks.cjs");
const { callerSite, site } = require("./sites.cjs");

const CHANGES = (
  "appendFile chmod chown copyFile cp fchmod fchown fdatasync fsync ftruncate futimes lchown link lutimes mkdir " +
  "mkdtemp rename rm rmdir symlink truncate unlink utimes write writeFile writev"
).split(" ");
/** These go on writing to their file after other lines have run. */
const LASTING = ["appendFile", "writeFile", "createWriteStream"];
const SPAWNS = ["exec", "execFile", "execFileSync", "execSync", "fork", "spawn", "spawnSync"];

let announced = "";

/** @param {import("./channel.cjs").Site} here */
function announce(here) {
  const key = `${run.case} ${here}`;
  if (key !== announced) send({ site: here });
  announced = key;
}

function change() {
  run.marks++;
  announce(site());
}

/** Node carries on an asynchronous change through these same functions, and that must not clear its site. */
function changeLater() {
  run.marks++;
  const here = site();
  if (here) announce(here);
}

/** @param {object} owner `fs` or `fs/promises` */
function observeAsynchronous(owner) {
  for (const name of [...CHANGES, "open"].filter((it) => !LASTING.includes(it))) before(owner, name, changeLater);
  for (const name of LASTING) {
    around(owner, name, (proceed, [file]) => {
      run.marks++;
      const here = site();
      if (here && typeof file === "string") {
        send({ site: here, path: resolve(file).toWellFormed() });
        announced = "";
      } else if (here) announce(here);
      return proceed();
    });
  }
}

/** @param {"stdout" | "stderr"} name */
function observeStream(name) {
  const lazy = Object.getOwnPropertyDescriptor(process, name);
  const open = lazy?.get;
  if (!open) return;
  /** @type {any} */
  let stream;
  const get = () => {
    if (stream) return stream;
    stream = open.call(process);
    // A stream to a file goes by `fs.writeSync`, which is hooked already.
    if (stream._type !== "fs") before(stream, "write", () => announce(site()));
    return stream;
  };
  Object.defineProperty(process, name, { ...lazy, get });
}

function install() {
  observeStream("stdout");
  observeStream("stderr");
  for (const name of CHANGES) before(fs, `${name}Sync`, change);
  // Node opens files to read them too.
  before(fs, "openSync", () => (callerSite() ? change() : announce(site())));
  observeAsynchronous(fs);
  whenLoaded("internal/fs/promises", () => observeAsynchronous(fs.promises));
  whenLoaded("child_process", (children) => {
    for (const name of SPAWNS) before(children, name, change);
    before(children.ChildProcess.prototype, "spawn", change);
  });
}

module.exports = { install };
