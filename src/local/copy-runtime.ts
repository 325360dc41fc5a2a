// A build step. onnxruntime-web installs 145 MB, of which a CPU needs these three files.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';

const FILES = ['ort.wasm.min.mjs', 'ort-wasm-simd-threaded.mjs', 'ort-wasm-simd-threaded.wasm'];
const source = import.meta.resolve('onnxruntime-web');
const target = new URL('./network/wasm/', import.meta.url);

mkdirSync(target, { recursive: true });
for (const name of FILES) copyFileSync(new URL(name, source), new URL(name, target));

// The runtime's package holds no licence file. Its terms are the MIT licence, word for word as ours.
const terms = readFileSync(new URL('../../LICENSE', import.meta.url), 'utf8');
const notice = terms.replace(/^Copyright .*$/m, 'Copyright (c) Microsoft Corporation');
writeFileSync(new URL('LICENSE', target), `ONNX Runtime Web, https://github.com/microsoft/onnxruntime\n\n${notice}`);
