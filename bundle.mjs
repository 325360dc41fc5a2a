// Bundles the CLI and the library into dist/. That halves the start-up time, and the install takes only the parts of
// each library that are used. Only packages with native code stay outside, as `dependencies`.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
// onnxruntime-web installs 145 MB, of which a CPU needs these.
const RUNTIME_FILES = ['ort.wasm.min.mjs', 'ort-wasm-simd-threaded.mjs', 'ort-wasm-simd-threaded.wasm'];

rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts', child: 'src/local/child.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: [...Object.keys({ ...dependencies, ...peerDependencies }), 'msgpackr-extract', 'supports-color'],
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module';\nconst require = __createRequire(import.meta.url);",
  },
  legalComments: 'none',
  metafile: true,
});

mkdirSync('dist/wasm');
for (const name of RUNTIME_FILES)
  copyFileSync(new URL(name, import.meta.resolve('onnxruntime-web')), `dist/wasm/${name}`);

const folders = Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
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
