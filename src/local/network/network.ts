import { readFileSync } from 'node:fs';
import type { InferenceSession } from 'onnxruntime-web';
import type { Checkpoint } from '../checkpoint.js';
import { bert } from './bert.js';
import { deberta } from './deberta.js';
import { Layers } from './layers.js';
import { mpnet } from './mpnet.js';
import { loadRuntime, type Runtime } from './runtime.js';
import { Safetensors } from './safetensors.js';

export interface Sequence {
  readonly ids: readonly number[];
  /** Which of a pair of texts each token belongs to. */
  readonly types: readonly number[];
}

const ARCHITECTURES = { bert, mpnet, 'deberta-v2': deberta };

// More is no quicker: the values between layers then no longer fit the processor's cache.
const BATCH_TOKENS = 256;

/** A model's weights, ready to run. */
export class Network {
  private constructor(
    private readonly runtime: Runtime,
    private readonly session: InferenceSession,
  ) {}

  static async load(checkpoint: Checkpoint, threads: number): Promise<Network> {
    const runtime = await loadRuntime(threads);
    const model = checkpoint.weights.endsWith('.onnx') ? readFileSync(checkpoint.weights) : toOnnx(checkpoint);
    const options = { intraOpNumThreads: threads, logSeverityLevel: 4 } as const;
    return new Network(runtime, await runtime.InferenceSession.create(model, options));
  }

  /** Each sequence's part of the output. A batch has one length and no padding, so its rows cannot affect each other. */
  async run(sequences: readonly Sequence[]): Promise<Float32Array[]> {
    const byLength = new Map<number, number[]>();
    sequences.forEach(({ ids }, at) => byLength.get(ids.length)?.push(at) ?? byLength.set(ids.length, [at]));
    const outputs: Float32Array[] = [];
    for (const [length, members] of byLength) {
      const size = Math.ceil(BATCH_TOKENS / length);
      for (let from = 0; from < members.length; from += size) {
        const batch = members.slice(from, from + size);
        const data = await this.#runBatch(
          batch.map((at) => sequences[at] as Sequence),
          length,
        );
        const width = data.length / batch.length;
        batch.forEach((at, row) => (outputs[at] = data.subarray(row * width, (row + 1) * width)));
      }
    }
    return outputs;
  }

  async #runBatch(batch: readonly Sequence[], length: number): Promise<Float32Array> {
    const { inputNames, outputNames } = this.session;
    const feeds = inputNames.map((name) => {
      const values = new BigInt64Array(batch.length * length).fill(1n);
      if (name !== 'attention_mask') {
        batch.forEach(({ ids, types }, row) =>
          values.set((name === 'input_ids' ? ids : types).map(BigInt), row * length),
        );
      }
      return [name, new this.runtime.Tensor('int64', values, [batch.length, length])] as const;
    });
    const outputs = await this.session.run(Object.fromEntries(feeds));
    return outputs[outputNames[0] as string]?.data as Float32Array;
  }
}

function toOnnx({ config, weights }: Checkpoint): Uint8Array {
  const file = new Safetensors(weights);
  try {
    const layers = new Layers(config, file);
    const build = ARCHITECTURES[config.model_type as keyof typeof ARCHITECTURES];
    return layers.graph.finish('output', build(layers, layers.graph.input('input_ids')));
  } finally {
    file.close();
  }
}
