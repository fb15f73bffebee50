// Copies a value into the JSON of docs/probes.md.
"use strict";

const { types } = require("node:util");
const { errorFields } = require("./errors.cjs");
const { proxyTarget } = require("./internals.cjs");
const { GETTER, classOf, fieldsOf, own } = require("./objects.cjs");

const { stringify } = JSON;
const { getTime, toISOString } = Date.prototype;
const functionText = Function.prototype.toString;

/** Levels of JSON, with room left for the message around the value. */
const DEEPEST = 94;
/** Objects that share parts can unfold without end. Past this many repeats, a repeat gives only its class. */
const MOST_REPEATS = 100_000;
/** Classes of the runtime whose fields are its own business. */
const HANDLES = /^(Promise|Weak(Map|Set|Ref)|(Async)?Generator|.* Iterator|EventTarget|DatabaseSync|StatementSync)$/;
/** The same, where a project may well have a class of that name. Node's are emitters. */
const EMITTING_HANDLES = /^(Stream|Server|Agent|ChildProcess|Worker|process)$/;
const EMITTER_FIELDS = /^_(events|eventsCount|maxListeners)$/;

/** What stands in for a collaborator, with its name and what has been assigned to it. */
const standIns = /** @type {WeakMap<object, {name: string, assigned?: object}>} */ (new WeakMap());

/**
 * A value's JSON in order: text, and the values nested in it with how many levels further down they lie.
 * @typedef {(string | {value: unknown, levels: number})[]} Parts
 */

/** @type {(type: string, text: string) => string} */
const scalar = (type, text) => `{"$":${stringify(type)},"value":${stringify(text.toWellFormed())}}`;
/** @type {(type: string) => string} */
const opaque = (type) => `{"$":${stringify(type)}}`;
/** @type {(type: string, bytes: Buffer) => string} */
const hex = (type, bytes) => `{"$":${stringify(type)},"hex":"${bytes.toString("hex")}"}`;

/** @param {unknown} value anything but an object */
function primitive(value) {
  switch (typeof value) {
    case "undefined":
      return opaque("undefined");
    case "string":
      return value.isWellFormed() ? stringify(value) : hex("string", Buffer.from(value, "utf16le"));
    case "number":
      if (Object.is(value, -0)) return scalar("number", "-0");
      if (!Number.isFinite(value)) return scalar("number", String(value));
      return Math.abs(value) > 2 ** 53 ? value.toExponential() : String(value);
    case "bigint":
      return scalar("bigint", String(value));
    case "symbol":
      return value === GETTER ? opaque("getter") : scalar("symbol", value.description ?? "");
    default:
      return String(value);
  }
}

/** @type {(values: unknown[], levels: number) => Parts} */
const list = (values, levels) => ["[", ...values.flatMap((value, at) => [at ? "," : "", { value, levels }]), "]"];

/** @type {(fields: [string, unknown][], levels: number) => Parts} */
const record = (fields, levels) => [
  "{",
  ...fields.flatMap(([key, value], at) => [`${at ? "," : ""}${stringify(key.toWellFormed())}:`, { value, levels }]),
  "}",
];

/** @type {(pairs: [unknown, unknown][]) => Parts} */
const entries = (pairs) => ["[", ...pairs.flatMap((pair, at) => [at ? "," : "", ...list(pair, 3)]), "]"];

/**
 * @param {string} type
 * @param {[string, unknown][]} fields
 * @param {string} [key] what the content is called, for an object that is more than its fields
 * @param {Parts} content
 * @returns {Parts}
 */
function typed(type, fields, key, content = []) {
  const rest = fields.length > 0 || !key ? [',"fields":', ...record(fields, 2)] : [];
  return [`{"$":${stringify(type)}`, key ? `,"${key}":` : "", ...content, ...rest, "}"];
}

/**
 * @param {unknown[]} array
 * @param {string} type
 */
function arrayParts(array, type) {
  const fields = fieldsOf(array);
  const isItem = (/** @type {[string, unknown]} */ [key]) => /^\d+$/.test(key);
  const items = fields.filter(isItem).map(([, value]) => value);
  if (items.length < array.length) return typed(type, [...fields, ["length", array.length]]);
  if (type === "Array" && items.length === fields.length) return list(items, 1);
  return typed(type, fields.slice(items.length), "items", list(items, 2));
}

/**
 * @param {any} object
 * @returns {Parts}
 */
function partsOf(object) {
  const standIn = standIns.get(object);
  if (standIn) return typed("spy", fieldsOf(standIn.assigned ?? {}), "value", [primitive(standIn.name)]);
  if (typeof object === "function") {
    // A function's name is that of a variable, which a refactor is free to change.
    const isClass = !types.isProxy(object) && /^class\b/.test(functionText.call(object));
    return [isClass ? scalar("class", `${own(object, "name")}`) : opaque("function")];
  }
  if (types.isProxy(object)) return [{ value: proxyTarget(object), levels: 0 }];

  const { names } = classOf(object);
  const [type] = names;
  if (Array.isArray(object)) return arrayParts(object, type);
  if (types.isDate(object))
    return [scalar(type, Number.isNaN(getTime.call(object)) ? "invalid" : toISOString.call(object))];
  if (types.isRegExp(object)) return [scalar(type, String(new RegExp(object)))];
  if (types.isAnyArrayBuffer(object)) return [hex(type, Buffer.from(object))];
  if (types.isUint8Array(object) || types.isDataView(object)) {
    return [hex(type, Buffer.from(object.buffer, object.byteOffset, object.byteLength))];
  }
  if (types.isTypedArray(object)) return typed(type, [], "items", list(Object.values(object), 2));
  if (types.isMap(object))
    return typed(type, fieldsOf(object), "entries", entries([...Map.prototype.entries.call(object)]));
  if (types.isSet(object))
    return typed(type, fieldsOf(object), "members", list([...Set.prototype.values.call(object)], 2));
  if (types.isBoxedPrimitive(object))
    return [scalar(type, String(own(globalThis, type)?.prototype.valueOf.call(object)))];
  if (types.isNativeError(object) || names.includes("Error")) return typed(type, errorFields(object));
  for (const web of [URL, URLSearchParams]) {
    if (Object.getPrototypeOf(object) === web.prototype) return [scalar(type, web.prototype.toString.call(object))];
  }
  if (isOpaque(object, names)) return [opaque(type)];

  const isEmitter = names.includes("EventEmitter");
  const fields = fieldsOf(
    object,
    (key, enumerable) => enumerable && !(isEmitter && (typeof key === "symbol" || EMITTER_FIELDS.test(key))),
  );
  if (type !== "Object") return typed(type, fields);
  return fields.some(([key]) => key === "$") ? typed(type, [], "entries", entries(fields)) : record(fields, 1);
}

/**
 * @param {object} object
 * @param {string[]} names
 */
function isOpaque(object, names) {
  if (types.isModuleNamespaceObject(object) || own(object, "globalThis") === object) return true;
  if (own(object, "_onTimeout") !== undefined || own(object, "_onImmediate") !== undefined) return true;
  if (names.some((name) => HANDLES.test(name))) return true;
  return names.includes("EventEmitter") && names.some((name) => EMITTING_HANDLES.test(name));
}

/**
 * Keeps its own stack, so that a long linked list cannot overflow the program's.
 * @param {Parts} parts
 * @param {Set<object>} [promises]
 */
function render(parts, promises) {
  /** @type {string[]} */
  const text = [];
  /** @type {Map<unknown, number>} */
  const enclosing = new Map();
  const seen = new Set();
  let repeats = 0;
  /** @type {{object: unknown, parts: Parts, next: number, depth: number, deepFrom?: number}[]} */
  const stack = [{ object: undefined, parts, next: 0, depth: 0 }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const part = top.parts[top.next++];
    if (part === undefined) {
      stack.pop();
      enclosing.delete(top.object);
      if (top.deepFrom !== undefined) text.push(`{"$":"deep","json":${stringify(text.splice(top.deepFrom).join(""))}}`);
    } else if (typeof part === "string") {
      text.push(part);
    } else if (Object(part.value) !== part.value) {
      text.push(primitive(part.value));
    } else if (enclosing.has(part.value)) {
      text.push(`{"$":"cycle","up":${stack.length - Number(enclosing.get(part.value))}}`);
    } else if (seen.has(part.value) && ++repeats > MOST_REPEATS) {
      text.push(opaque("repeated"));
    } else {
      const depth = top.depth + part.levels;
      const deepFrom = depth > DEEPEST && top.depth <= DEEPEST ? text.length : undefined;
      seen.add(part.value);
      if (types.isPromise(part.value)) promises?.add(part.value);
      enclosing.set(part.value, stack.length);
      stack.push({ object: part.value, parts: partsOf(part.value), next: 0, depth, deepFrom });
    }
  }
  return text.join("");
}

/**
 * An event's payload, each of whose fields is a value.
 * @param {Record<string, unknown>} fields
 * @param {Set<object>} [promises] gets the promises that are met on the way
 */
function payload(fields, promises) {
  return render(record(Object.entries(fields), 1), promises);
}

/**
 * The payload of a `raise`.
 * @param {any} error
 */
function raised(error) {
  if (Object(error) !== error || types.isProxy(error)) return payload({ type: typeof error, fields: { value: error } });
  const { message, ...fields } = Object.fromEntries(errorFields(error));
  return payload({ type: classOf(error).names[0], ...(message === undefined ? {} : { message }), fields });
}

module.exports = { standIns, payload, raised };
