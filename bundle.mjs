// Bundles the CLI and the library into dist/. That halves the start-up time, and the install takes only the parts of
// each library that are used. Only packages with native code stay outside, as `dependencies`.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
// onnxruntime-web installs 145 MB, of which a CPU needs these.
const RUNTIME_FILES = ['ort.wasm.min.mjs', 'ort-wasm-simd-threaded.mjs', 'ort-wasm-simd-threaded.wasm'];

const { output } = await build({
  input: { cli: 'src/cli/main.ts', library: 'src/index.ts', child: 'src/local/child.ts' },
  platform: 'node',
  external: [
    ...Object.keys({ ...dependencies, ...peerDependencies }),
    'msgpackr-extract',
    'supports-color',
    '@valkey/valkey-glide',
  ],
  // Node loads CommonJS chunks a fifth sooner than ES modules.
  output: { dir: 'dist', cleanDir: true, format: 'cjs', strict: true, comments: false },
});
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
writeFileSync(
  'dist/index.mjs',
  `export { ${output.find(({ name }) => name === 'library').exports.join(', ')} } from './library.js';\n`,
);

mkdirSync('dist/wasm');
for (const name of RUNTIME_FILES)
  copyFileSync(new URL(name, import.meta.resolve('onnxruntime-web')), `dist/wasm/${name}`);

const folders = output
  .flatMap(({ moduleIds = [] }) => moduleIds)
  .flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
const notices = [...new Set(folders)].sort((a, b) => a.localeCompare(b)).map(noticeOf);
// The runtime's package holds no licence file. Its terms are the MIT licence, word for word as ours.
const runtimeTerms = readFileSync('LICENSE', 'utf8').replace(/^Copyright .*$/m, 'Copyright (c) Microsoft Corporation');
writeFileSync('dist/LICENSES.txt', [...notices, `onnxruntime-web\n\n${runtimeTerms}`].join(`\n${'-'.repeat(80)}\n`));

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(?:licen[sc]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(`${folder}/${file}`, 'utf8'))].join(
    '\n\n',
  );
}
