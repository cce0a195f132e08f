// Builds dist/inspector.html: one file, whose policy lets only its own script and style run.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { defineConfig } from 'vite';

const hashOf = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

function inline(_, bundle) {
  // Either of these would change where the HTML parser ends the script.
  const script = bundle['page.js'].code.replace(/<(?=\/script|!--)/gi, '\\x3c');
  const style = String(bundle['page.css'].source);
  // Reports are passed around, so the libraries' notices go with them.
  const licences = String(bundle.licences.source);
  const parts = { script, style, licences, scriptHash: hashOf(script), styleHash: hashOf(style) };
  const template = readFileSync('src/page/template.txt', 'utf8');
  const source = template.replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]);
  for (const name of Object.keys(bundle)) delete bundle[name];
  this.emitFile({ type: 'asset', fileName: 'inspector.html', source });
}

const singleFile = { name: 'single-file', generateBundle: { order: 'post', handler: inline } };

export default defineConfig({
  logLevel: 'warn',
  plugins: [singleFile],
  oxc: { jsx: { runtime: 'automatic', importSource: 'preact' } },
  build: {
    emptyOutDir: false,
    license: { fileName: 'licences' },
    // Older targets would rewrite light-dark(), which the theme button depends on.
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    lib: {
      entry: 'src/page/main.tsx',
      name: 'inspector',
      formats: ['iife'],
      fileName: () => 'page.js',
      cssFileName: 'page',
    },
  },
});
