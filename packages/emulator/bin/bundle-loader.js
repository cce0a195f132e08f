// Loads the chunks that build/bundle.js makes. Unlike `require` in Node 20, it can use bytecode
// that the build saved. That is optional, and V8 passes over any from another version of itself.
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const FOLDER = join(__dirname, '../dist/bundle');

/** By name, each with its `script` and `exports`. */
const chunks = new Map();

const bytecodePath = (name) => join(FOLDER, `${name}.bytecode`);

function load(name) {
  if (chunks.has(name)) return chunks.get(name).exports;
  const filename = join(FOLDER, name);
  const cachedData = existsSync(bytecodePath(name)) ? readFileSync(bytecodePath(name)) : undefined;
  const source = `(function (exports, require, module, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
  const chunk = { script: new Script(source, { filename, cachedData }), exports: {} };
  chunks.set(name, chunk);
  chunk.script.runInThisContext()(chunk.exports, requireInChunk, chunk, FOLDER);
  return chunk.exports;
}

const requireInChunk = (id) => (id.startsWith('./') ? load(id.slice(2)) : require(id));
requireInChunk.resolve = require.resolve;

module.exports = { bytecodePath, chunks, load };
