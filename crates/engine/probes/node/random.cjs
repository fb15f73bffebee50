// Node draws all its randomness from one generator, which each `require` stirs, so a new import would change every
// later value. This gives each source a stream of its own from the seeded device, anew in each case.
"use strict";

const { closeSync, openSync, readSync } = require("node:fs");
const { perCase, run } = require("./channel.cjs");
const { around, before, whenLoaded } = require("./hooks.cjs");
const { reader } = require("./reads.cjs");

/** @param {Uint8Array} bytes */
function fill(bytes) {
  const device = openSync("/dev/urandom", "r");
  for (let filled = 0; filled < bytes.length;) {
    filled += readSync(device, bytes, filled, bytes.length - filled, null);
  }
  closeSync(device);
}

/**
 * A source of bytes with one stream for each size. The device too keeps sizes apart, so each seed has its own.
 * @param {number} seedSize
 * @returns {(size: number) => Buffer}
 */
function source(seedSize) {
  const current = perCase(() => {
    const seed = Buffer.alloc(seedSize);
    fill(seed);
    return { key: seed.subarray(0, 32), streams: /** @type {Map<number, import("crypto").Cipher>} */ (new Map()) };
  });
  return (size) => {
    run.marks++;
    const { key, streams } = current();
    let stream = streams.get(size);
    if (!stream) {
      const start = Buffer.alloc(16);
      start.writeUInt32BE(size);
      streams.set(size, (stream = require("node:crypto").createCipheriv("aes-256-ctr", key, start)));
    }
    return stream.update(Buffer.alloc(size));
  };
}

const [forMath, forBytes, forUuids, forIntegers] = [101, 103, 107, 109].map(source);

const drawn = perCase(() => ({ words: new Uint32Array(0), used: 0 }));
const readRandom = reader("random", "random");

function random() {
  readRandom();
  const batch = drawn();
  if (batch.used === batch.words.length) {
    batch.words = new Uint32Array(new Uint8Array(forMath(4096)).buffer);
    batch.used = 0;
  }
  return ((batch.words[batch.used++] >>> 5) * 2 ** 26 + (batch.words[batch.used++] >>> 6)) / 2 ** 53;
}

/**
 * Lets the real function check its arguments and make its result, then replaces the randomness in that result.
 * @param {any} owner
 * @param {string} name
 * @param {(result: any, args: any[]) => unknown} amend
 * @param {Function} original the form that takes no callback
 */
function reseed(owner, name, amend, original = owner[name]) {
  around(owner, name, (proceed, args, self) => {
    if (typeof args.at(-1) !== "function") return amend(proceed(), args);
    const callback = args.pop();
    setImmediate(callback, null, amend(original.apply(self, args), args));
    return undefined;
  });
  before(owner, name, reader("random", amend === uuid ? "uuid" : "crypto"));
}

/**
 * @param {ArrayBufferView | ArrayBuffer} target
 * @param {any[]} args the target, then an optional offset and length in its elements
 */
function overwrite(target, [, offset = 0, length]) {
  const bytes = ArrayBuffer.isView(target)
    ? new Uint8Array(target.buffer, target.byteOffset, target.byteLength)
    : new Uint8Array(target);
  const width = "BYTES_PER_ELEMENT" in target ? Number(target.BYTES_PER_ELEMENT) : 1;
  const part = bytes.subarray(offset * width, length === undefined ? undefined : (offset + length) * width);
  part.set(forBytes(part.length));
  return target;
}

function uuid() {
  const bytes = forUuids(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString("hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** @param {typeof import("crypto")} crypto */
function reseedCrypto(crypto) {
  reseed(crypto, "randomBytes", (bytes) => overwrite(bytes, []));
  reseed(crypto, "randomUUID", uuid);
  reseed(crypto, "randomInt", (_, args) => {
    const [least, limit] = args[1] === undefined ? [0, args[0]] : args;
    return least + Number(forIntegers(8).readBigUInt64BE() % BigInt(limit - least));
  });
  reseed(crypto, "randomFill", overwrite, crypto.randomFillSync);
  reseed(crypto, "randomFillSync", overwrite);
}

function reseedWebCrypto() {
  const webCrypto = Object.getPrototypeOf(require("node:crypto").webcrypto);
  reseed(webCrypto, "getRandomValues", (array) => overwrite(array, []));
  reseed(webCrypto, "randomUUID", uuid);
}

/** @param {typeof globalThis} global */
function installIn(global) {
  global.Math.random = random;
}

function install() {
  installIn(globalThis);
  whenLoaded("crypto", reseedCrypto);
  whenLoaded("internal/crypto/webcrypto", reseedWebCrypto);
}

module.exports = { install, installIn };
