// Reports SQLite statements in place of the page writes that they cause.
"use strict";

const { resolve } = require("node:path");
const { event, explained, run } = require("./channel.cjs");
const { after, around, replace } = require("./hooks.cjs");
const { hideFrames, pathOf, site } = require("./sites.cjs");
const { payload } = require("./values.cjs");

/** The database of each connection. @type {WeakMap<object, string>} */
const databases = new WeakMap();
/** @type {WeakMap<object, {database: string, sql: string, bound?: unknown[]}>} */
const statements = new WeakMap();

/**
 * @param {string} database
 * @param {unknown} sql
 * @param {unknown[]} args better-sqlite3 takes values both singly and in arrays
 */
function report(database, sql, args) {
  event("db.exec", database, payload({ sql, params: args.flat() }), site());
}

/**
 * Both libraries have the same methods.
 * @param {any} owner
 * @param {string} name of its class of connections
 * @param {any} Statement
 */
function observe(owner, name, Statement) {
  hideFrames();
  const connection = owner[name].prototype;
  replace(owner, name, {
    construct(Database, args, subclass) {
      run.marks++;
      const opened = explained(() => Reflect.construct(Database, args, subclass));
      const file = `${args[0] ?? ""}`;
      databases.set(opened, file === "" || file === ":memory:" ? ":memory:" : resolve(pathOf(file)));
      return opened;
    },
  });
  /** @param {object} opened */
  const databaseOf = (opened) => databases.get(opened) ?? ":memory:";
  for (const method of ["open", "close"]) around(connection, method, (proceed) => explained(proceed));
  around(connection, "exec", (proceed, [sql], self) => (report(databaseOf(self), sql, []), explained(proceed)));
  after(connection, "prepare", (statement, [sql], self) =>
    statements.set(statement, { database: databaseOf(self), sql }),
  );
  after(Statement.prototype, "bind", (_, bound, self) => Object.assign(statements.get(self) ?? {}, { bound }));
  for (const method of ["run", "get", "all", "iterate"]) {
    around(Statement.prototype, method, (proceed, args, self) => {
      const known = statements.get(self);
      if (!known) return proceed();
      report(known.database, known.sql, known.bound ?? args);
      return explained(proceed);
    });
  }
}

/** @param {any} sqlite `node:sqlite` */
function observeBuiltIn(sqlite) {
  observe(sqlite, "DatabaseSync", sqlite.StatementSync);
}

/** @param {any} addon the native part of better-sqlite3 */
function observeAddon(addon) {
  observe(addon, "Database", addon.Statement);
}

module.exports = { observeBuiltIn, observeAddon };
