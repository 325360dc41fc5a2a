/** ONNX's numbers for the element types in use. */
export const TYPE = { float32: 1, uint8: 2, int8: 3, int64: 7, float16: 10, bfloat16: 16 } as const;

/** The name of a value in a graph. */
export type Value = string;

/** A number is an integer attribute, and `{float}` a real one. */
type Attribute = number | readonly number[] | { readonly float: number };

/** A protobuf message, left in parts so that weights are copied only once. */
type Message = Uint8Array[];

const CONTRIB = 'com.microsoft';
const OPSETS = { '': 17, [CONTRIB]: 1 };
const IR_VERSION = 8;

/** Writes an ONNX model. The field numbers are those of onnx.proto. */
export class Graph {
  readonly #parts: Message = [];
  #names = 0;

  /** Declares an input of token numbers, [batch, length]. */
  input(name: string): Value {
    this.#parts.push(...field(11, valueInfo(name, TYPE.int64)));
    return name;
  }

  constant(type: number, shape: readonly number[], data: ArrayBufferView): Value {
    const name = `c${this.#names++}`;
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    const dimensions = shape.flatMap((size) => field(1, size));
    this.#parts.push(...field(5, [...dimensions, ...field(2, type), ...field(8, name), ...field(9, [bytes])]));
    return name;
  }

  integers(values: readonly number[]): Value {
    return this.constant(TYPE.int64, [values.length], BigInt64Array.from(values, BigInt));
  }

  scalar(value: number): Value {
    return this.constant(TYPE.float32, [], Float32Array.of(value));
  }

  op(type: string, inputs: readonly Value[], attributes: Record<string, Attribute> = {}): Value {
    return this.#node('', type, inputs, attributes, `v${this.#names++}`);
  }

  /** One of ONNX Runtime's own fused operators. */
  fused(type: string, inputs: readonly Value[], attributes: Record<string, Attribute> = {}): Value {
    return this.#node(CONTRIB, type, inputs, attributes, `v${this.#names++}`);
  }

  /** The bytes of the model whose one output, `name`, is `value`. */
  finish(name: string, value: Value): Uint8Array {
    this.#node('', 'Identity', [value], {}, name);
    const graph = [...this.#parts, ...field(2, 'classifyq'), ...field(12, valueInfo(name, TYPE.float32))];
    const opsets = Object.entries(OPSETS).flatMap(([domain, version]) =>
      field(8, [...field(1, domain), ...field(2, version)]),
    );
    return Buffer.concat([...field(1, IR_VERSION), ...opsets, ...field(7, graph)]);
  }

  #node(
    domain: string,
    type: string,
    inputs: readonly Value[],
    attributes: Record<string, Attribute>,
    output: Value,
  ): Value {
    const node = [
      ...inputs.flatMap((input) => field(1, input)),
      ...field(2, output),
      ...field(4, type),
      ...Object.entries(attributes).flatMap(([name, value]) => field(5, [...field(1, name), ...attribute(value)])),
      ...field(7, domain),
    ];
    this.#parts.push(...field(1, [Buffer.concat(node)]));
    return output;
  }
}

function attribute(value: Attribute): Message {
  if (typeof value === 'number') return [...field(3, value), ...field(20, 2)];
  if (!('float' in value)) return [...value.flatMap((each) => field(8, each)), ...field(20, 7)];
  return [varint((2 << 3) | 5), new Uint8Array(Float32Array.of(value.float).buffer), ...field(20, 1)];
}

function valueInfo(name: string, type: number): Message {
  return [...field(1, name), ...field(2, field(1, field(1, type)))];
}

function field(number: number, value: number | string | Message): Message {
  if (typeof value === 'number') return [varint(number << 3), varint(value)];
  const parts = typeof value === 'string' ? [Buffer.from(value)] : value;
  return [varint((number << 3) | 2), varint(parts.reduce((sum, part) => sum + part.length, 0)), ...parts];
}

function varint(value: number): Uint8Array {
  const bytes: number[] = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Uint8Array.of(...bytes, Number(rest));
}
