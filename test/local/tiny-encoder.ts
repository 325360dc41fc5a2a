import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const WIDTH = 16;
const WINDOW = 64;
const LETTERS = 'abcdefghijklmnopqrstuvwxyz0123456789'.split('');
const TOKENS = ['[UNK]', '[CLS]', '[SEP]', ...LETTERS, ...LETTERS.map((letter) => `##${letter}`)];

/** The files of a one-layer BERT with arbitrary weights. It runs like a real one, knows nothing, and needs no download. */
export function tinyEncoder(seed = 1): Record<string, Buffer> {
  const layer = 'encoder.layer.0';
  const shapes: Record<string, number[]> = {
    'embeddings.word_embeddings.weight': [TOKENS.length, WIDTH],
    'embeddings.position_embeddings.weight': [WINDOW, WIDTH],
    'embeddings.token_type_embeddings.weight': [2, WIDTH],
  };
  for (const name of ['embeddings', `${layer}.attention.output`, `${layer}.output`]) {
    shapes[`${name}.LayerNorm.weight`] = shapes[`${name}.LayerNorm.bias`] = [WIDTH];
  }
  const attention = ['self.query', 'self.key', 'self.value', 'output.dense'].map((name) => `attention.${name}`);
  for (const name of [...attention, 'intermediate.dense', 'output.dense']) {
    shapes[`${layer}.${name}.weight`] = [WIDTH, WIDTH];
    shapes[`${layer}.${name}.bias`] = [WIDTH];
  }
  return {
    'model.safetensors': safetensors(shapes, seed),
    'config.json': jsonFile({
      model_type: 'bert',
      hidden_size: WIDTH,
      hidden_act: 'gelu',
      layer_norm_eps: 1e-12,
      num_attention_heads: 2,
      num_hidden_layers: 1,
      max_position_embeddings: WINDOW,
    }),
    'tokenizer.json': jsonFile({
      added_tokens: [],
      normalizer: { type: 'Lowercase' },
      pre_tokenizer: { type: 'BertPreTokenizer' },
      post_processor: { type: 'BertProcessing', cls: ['[CLS]', 1], sep: ['[SEP]', 2] },
      decoder: null,
      model: {
        type: 'WordPiece',
        unk_token: '[UNK]',
        continuing_subword_prefix: '##',
        vocab: Object.fromEntries(TOKENS.map((token, id) => [token, id])),
      },
    }),
  };
}

export function writeFiles(folder: string, files: Record<string, Buffer>): string {
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes);
  }
  return folder;
}

function jsonFile(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}

function safetensors(shapes: Record<string, number[]>, seed: number): Buffer {
  let end = 0;
  const entries = Object.entries(shapes).map(([name, shape]) => {
    const data_offsets = [end, (end += 4 * shape.reduce((a, b) => a * b))];
    return [name, { dtype: 'F32', shape, data_offsets }];
  });
  const index = jsonFile(Object.fromEntries(entries));
  const numbers = Float32Array.from({ length: end / 4 }, (_, at) => Math.sin(seed * at * at) / 2);
  return Buffer.concat([BigUint64Array.of(BigInt(index.length)), index, numbers].map(bytesOf));
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}
