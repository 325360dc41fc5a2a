import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { TYPE } from './graph.js';

export interface Tensor {
  readonly type: number;
  readonly shape: readonly number[];
  readonly bytes: Uint8Array;
}

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const TYPES: Record<string, number> = { F32: TYPE.float32, F16: TYPE.float16, BF16: TYPE.bfloat16 };
const LENGTH_BYTES = 8;

/** A safetensors file: a JSON index, then plain numbers. Tensors are read one at a time. */
export class Safetensors {
  readonly #file: number;
  readonly #start: number;
  readonly #entries: Map<string, Entry>;

  constructor(readonly path: string) {
    this.#file = openSync(path, 'r');
    const length = Number(this.#read(0, LENGTH_BYTES).readBigUInt64LE());
    const index = JSON.parse(this.#read(LENGTH_BYTES, length).toString()) as Record<string, Entry>;
    this.#start = LENGTH_BYTES + length;
    // A classifier keeps its body under the architecture's name, and a bare encoder does not.
    this.#entries = new Map(
      Object.entries(index).map(([name, entry]) => [name.replace(/^(?:bert|deberta|mpnet)\./, ''), entry]),
    );
  }

  tensor(name: string): Tensor {
    const entry = this.#entries.get(name);
    const type = TYPES[entry?.dtype ?? ''];
    if (!entry || !type) throw new Error(`${this.path} has no tensor of floats named ${name}.`);
    const [from, to] = entry.data_offsets;
    return { type, shape: entry.shape, bytes: this.#read(this.#start + from, to - from) };
  }

  close(): void {
    closeSync(this.#file);
  }

  #read(position: number, length: number): Buffer {
    if (position + length > fstatSync(this.#file).size) throw new Error(`${this.path} is cut short or damaged.`);
    const bytes = Buffer.allocUnsafeSlow(length);
    readSync(this.#file, bytes, 0, length, position);
    return bytes;
  }
}

export function floatsOf({ type, bytes }: Tensor): Float32Array {
  if (type === TYPE.float32) return new Float32Array(bytes.buffer);
  const halves = new Uint16Array(bytes.buffer);
  const bits = new Uint32Array(halves.length);
  const floats = new Float32Array(bits.buffer);
  for (let at = 0; at < halves.length; at++) {
    const half = halves[at] as number;
    bits[at] = type === TYPE.bfloat16 ? half << 16 : ((half & 0x8000) << 16) | ((half & 0x7fff) << 13);
    // The exponents of the two formats are biased by 15 and 127.
    if (type === TYPE.float16) floats[at] = (floats[at] as number) * 2 ** 112;
  }
  return floats;
}
