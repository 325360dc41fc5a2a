import type { Config } from '../checkpoint.js';
import { Graph, TYPE, type Value } from './graph.js';
import { floatsOf, type Safetensors } from './safetensors.js';

/** Values as bytes, with a scale for each token. A scale for the whole batch would let rows affect each other. */
export interface Quantized {
  readonly bytes: Value;
  readonly scales: Value;
}

// Seven bits: with eight, sums overflow on x86 processors that lack VNNI.
const WEIGHT_RANGE = 64;

/** The parts of which transformers are made, over named weights, with matrix products in 8-bit integers. */
export class Layers {
  readonly graph = new Graph();
  readonly #zero = this.graph.constant(TYPE.uint8, [], Uint8Array.of(128));
  readonly #step = this.graph.scalar(1 / 127);

  constructor(
    readonly config: Config,
    readonly weights: Safetensors,
  ) {}

  floats(name: string): Value {
    const tensor = this.weights.tensor(name);
    return this.graph.constant(TYPE.float32, tensor.shape, floatsOf(tensor));
  }

  /** Rows of a table, which stays in its stored precision: a vocabulary is most of a small model. */
  lookUp(name: string, rows: Value): Value {
    const { type, shape, bytes } = this.weights.tensor(`${name}.weight`);
    const found = this.graph.op('Gather', [this.graph.constant(type, shape, bytes), rows]);
    return this.graph.op('Cast', [found], { to: TYPE.float32 });
  }

  normalize(name: string, input: Value): Value {
    const inputs = [input, this.floats(`${name}.weight`), this.floats(`${name}.bias`)];
    return this.graph.op('LayerNormalization', inputs, { epsilon: { float: this.config.layer_norm_eps } });
  }

  quantize(input: Value): Quantized {
    const { graph } = this;
    const scales = graph.op('ReduceMax', [graph.op('Abs', [input])], { axes: [-1] });
    return { bytes: graph.op('QuantizeLinear', [graph.op('Div', [input, scales]), this.#step, this.#zero]), scales };
  }

  /** The product with a layer's weights, without its bias. */
  project(name: string, input: Quantized): Value {
    const { graph } = this;
    const tensor = this.weights.tensor(`${name}.weight`);
    const [outputs, inputs] = tensor.shape as [number, number];
    const { bytes, scales } = quantizeWeights(floatsOf(tensor), outputs, inputs);
    const product = graph.fused('MatMulIntegerToFloat', [
      input.bytes,
      graph.constant(TYPE.int8, [inputs, outputs], bytes),
      this.#step,
      graph.constant(TYPE.float32, [outputs], scales),
      this.#zero,
    ]);
    return graph.op('Mul', [product, input.scales]);
  }

  dense(name: string, input: Quantized): Value {
    return this.graph.op('Add', [this.project(name, input), this.floats(`${name}.bias`)]);
  }

  /** A dense layer in full precision, for an input that is constant or small. */
  exactDense(name: string, input: Value): Value {
    const { graph } = this;
    const product = graph.op('MatMul', [input, graph.op('Transpose', [this.floats(`${name}.weight`)])]);
    return graph.op('Add', [product, this.floats(`${name}.bias`)]);
  }

  attend(queryKeyValue: readonly Value[], options: { bias?: Value | undefined; scale?: number } = {}): Value {
    const { bias, scale } = options;
    return this.graph.fused('MultiHeadAttention', [...queryKeyValue, ...(bias ? ['', '', bias] : [])], {
      num_heads: this.config.num_attention_heads,
      ...(scale && { scale: { float: scale } }),
    });
  }

  /** Not the runtime's fused SkipLayerNormalization, which is several times slower than these parts. */
  residual(names: { dense: string; norm: string }, input: Value, skip: Value): Value {
    return this.normalize(names.norm, this.graph.op('Add', [this.dense(names.dense, this.quantize(input)), skip]));
  }

  feedForward(layer: string, input: Value): Value {
    const name = `${layer}.intermediate.dense`;
    const wide = this.graph.fused('BiasGelu', [this.project(name, this.quantize(input)), this.floats(`${name}.bias`)]);
    return this.residual({ dense: `${layer}.output.dense`, norm: `${layer}.output.LayerNorm` }, wide, input);
  }

  /** Passes `input` through every layer. `attention` gives the first half of each. */
  stack(input: Value, attention: (name: string, hidden: Value) => Value): Value {
    let hidden = input;
    for (let layer = 0; layer < this.config.num_hidden_layers; layer++) {
      hidden = this.feedForward(`encoder.layer.${layer}`, attention(`encoder.layer.${layer}.attention`, hidden));
    }
    return hidden;
  }

  slice(input: Value, axis: number, from: Value | number, to: Value | number): Value {
    const bounds = [from, to, axis].map((each) => (typeof each === 'number' ? this.graph.integers([each]) : each));
    return this.graph.op('Slice', [input, ...bounds]);
  }

  /** The number of tokens in each row, as a list of one. */
  lengthOf(tokens: Value): Value {
    return this.graph.op('Shape', [tokens], { start: 1 });
  }
}

/** Turns [outputs, inputs] floats into [inputs, outputs] bytes with a scale for each output. */
function quantizeWeights(
  weights: Float32Array,
  outputs: number,
  inputs: number,
): { bytes: Int8Array; scales: Float32Array } {
  const bytes = new Int8Array(weights.length);
  const scales = new Float32Array(outputs);
  for (let output = 0; output < outputs; output++) {
    const row = weights.subarray(output * inputs, (output + 1) * inputs);
    let largest = 1e-12;
    for (let input = 0; input < inputs; input++) largest = Math.max(largest, Math.abs(row[input] as number));
    const factor = WEIGHT_RANGE / largest;
    scales[output] = 1 / factor;
    for (let input = 0; input < inputs; input++)
      bytes[input * outputs + output] = Math.floor((row[input] as number) * factor + 0.5);
  }
  return { bytes, scales };
}
