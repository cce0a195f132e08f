// Runs the command, then saves the bytecode of every function that it has needed so far.
const { writeFileSync } = require('node:fs');
const { bytecodePath, chunks, load } = require('../bin/bundle-loader.js');

process.on('exit', () => {
  for (const [name, { script }] of chunks)
    writeFileSync(bytecodePath(name), script.createCachedData());
});
load('main.cjs');
