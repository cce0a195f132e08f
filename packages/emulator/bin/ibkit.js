#!/usr/bin/env node
// CommonJS, since starting Node's loader of ES modules takes longer than explaining a dump.
require('./bundle-loader.js').load('main.cjs');
