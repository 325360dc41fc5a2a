import type * as Ort from 'onnxruntime-web';
import { codeOf } from '../../errors.js';

export type Runtime = Pick<typeof Ort, 'InferenceSession' | 'Tensor' | 'env'>;

/** The native ONNX Runtime where it is installed, else the WebAssembly one that comes with classifyq. */
export async function loadRuntime(threads: number): Promise<Runtime> {
  if (process.env.CLASSIFYQ_LOCAL_RUNTIME !== 'wasm') {
    try {
      return (await import('onnxruntime-node')).default;
    } catch (error) {
      if (codeOf(error) !== 'ERR_MODULE_NOT_FOUND') throw error;
    }
  }
  const runtime = (await import(new URL('./wasm/ort.wasm.min.mjs', import.meta.url).href)) as Runtime;
  runtime.env.wasm.numThreads = threads;
  return runtime;
}
