// Loaded before every Node program. Node draws all its randomness from one generator, which each `require` stirs, so
// a new import would change every later value. This gives each source a stream of its own from the seeded device.
"use strict";

const crypto = require("node:crypto");
const { closeSync, openSync, readSync } = require("node:fs");

/** @param {Uint8Array} bytes */
function fill(bytes) {
  const device = openSync("/dev/urandom", "r");
  for (let filled = 0; filled < bytes.length; ) {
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
  /** @type {Map<number, crypto.Cipher>} */
  const streams = new Map();
  /** @type {Buffer | undefined} */
  let seed;
  return (size) => {
    let stream = streams.get(size);
    if (!stream) {
      if (!seed) fill((seed = Buffer.alloc(seedSize)));
      const start = Buffer.alloc(16);
      start.writeUInt32BE(size);
      streams.set(size, (stream = crypto.createCipheriv("aes-256-ctr", seed.subarray(0, 32), start)));
    }
    return stream.update(Buffer.alloc(size));
  };
}

const [forMath, forBytes, forUuids, forIntegers] = [101, 103, 107, 109].map(source);

/** @type {Uint32Array} */
let words = new Uint32Array(0);
let used = 0;
Math.random = function random() {
  if (used === words.length) {
    words = new Uint32Array(new Uint8Array(forMath(4096)).buffer);
    used = 0;
  }
  return ((words[used++] >>> 5) * 2 ** 26 + (words[used++] >>> 6)) / 2 ** 53;
};

/**
 * Lets the real function check its arguments and make its result, then replaces the randomness in that result.
 * @param {any} owner
 * @param {string} name
 * @param {(result: any, args: any[]) => unknown} amend
 * @param {Function} original the form that takes no callback
 */
function reseed(owner, name, amend, original = owner[name]) {
  /** @type {(this: unknown, ...args: any[]) => unknown} */
  const replacement = function (...args) {
    if (typeof args.at(-1) !== "function") return amend(original.apply(this, args), args);
    const callback = args.pop();
    const result = amend(original.apply(this, args), args);
    setImmediate(callback, null, result);
    return undefined;
  };
  owner[name] = Object.defineProperty(replacement, "name", { value: name });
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

reseed(crypto, "randomBytes", (bytes) => overwrite(bytes, []));
reseed(crypto, "randomUUID", uuid);
reseed(crypto, "randomInt", (_, args) => {
  const [least, limit] = args[1] === undefined ? [0, args[0]] : args;
  return least + Number(forIntegers(8).readBigUInt64BE() % BigInt(limit - least));
});
reseed(crypto, "randomFill", overwrite, crypto.randomFillSync);
reseed(crypto, "randomFillSync", overwrite);
const webCrypto = Object.getPrototypeOf(crypto.webcrypto);
reseed(webCrypto, "getRandomValues", (array) => overwrite(array, []));
reseed(webCrypto, "randomUUID", uuid);
