import type { Value } from './graph.js';
import type { Layers } from './layers.js';
import { byPosition, nearOffsets, offsetRows } from './offsets.js';

const FIRST_POSITION = 2;

/** MPNet as a sentence encoder. Gives each token's vector. */
export function mpnet(layers: Layers, tokens: Value): Value {
  const { graph } = layers;
  const length = layers.lengthOf(tokens);
  const end = graph.op('Add', [length, graph.integers([FIRST_POSITION])]);
  const embedded = graph.op('Add', [
    layers.lookUp('embeddings.word_embeddings', tokens),
    layers.slice(layers.floats('embeddings.position_embeddings.weight'), 0, FIRST_POSITION, end),
  ]);
  const bias = positionBias(layers, length);
  return layers.stack(layers.normalize('embeddings.LayerNorm', embedded), (name, hidden) => {
    const input = layers.quantize(hidden);
    const attended = layers.attend(
      ['q', 'k', 'v'].map((part) => layers.dense(`${name}.attn.${part}`, input)),
      { bias },
    );
    return layers.residual({ dense: `${name}.attn.o`, norm: `${name}.LayerNorm` }, attended, hidden);
  });
}

function positionBias(layers: Layers, length: Value): Value {
  const { graph } = layers;
  const byHead = graph.op('Transpose', [layers.lookUp('encoder.relative_attention_bias', offsetRows(layers, bucket))]);
  const near = nearOffsets(layers, graph.op('Unsqueeze', [byHead, graph.integers([0, 2])]), length);
  const repeats = graph.op('Concat', [graph.integers([1, 1]), length, graph.integers([1])], { axis: 0 });
  return byPosition(layers, graph.op('Tile', [near, repeats]), length);
}

/** 16 buckets each way: eight exact distances, then eight that widen up to 128. */
function bucket(offset: number): number {
  const distance = Math.abs(offset);
  const size = distance < 8 ? distance : Math.min(15, 8 + Math.floor(2 * Math.log2(distance / 8)));
  return size + (offset > 0 ? 16 : 0);
}
