import type { Value } from './graph.js';
import type { Layers } from './layers.js';
import { byPosition, nearOffsets, offsetRows } from './offsets.js';

const BUCKETS = 256;
const LONGEST_DISTANCE = 511;

/** DeBERTa-v3 as a classifier of a sequence. Gives each class's logit. */
export function deberta(layers: Layers, tokens: Value): Value {
  const { graph, config } = layers;
  const heads = config.num_attention_heads;
  const scale = 1 / Math.sqrt((3 * config.hidden_size) / heads);
  const length = layers.lengthOf(tokens);
  const relative = layers.normalize('encoder.LayerNorm', layers.floats('encoder.rel_embeddings.weight'));
  const backward = offsetRows(layers, (offset) => bucket(-offset));
  const forward = offsetRows(layers, bucket);

  /** How much each token's `content` attends to the position of each other token. */
  const positionScores = (content: Value, projection: string, rows: Value): Value => {
    const projected = graph.op('Mul', [layers.exactDense(projection, relative), graph.scalar(scale)]);
    const split = graph.op('Reshape', [graph.op('Gather', [projected, rows]), graph.integers([0, heads, -1])]);
    const table = nearOffsets(layers, graph.op('Transpose', [split], { perm: [1, 2, 0] }), length);
    const byHead = graph.op('Transpose', [graph.op('Reshape', [content, graph.integers([0, 0, heads, -1])])], {
      perm: [0, 2, 1, 3],
    });
    return byPosition(layers, graph.op('MatMul', [byHead, table]), length);
  };

  const embedded = layers.normalize('embeddings.LayerNorm', layers.lookUp('embeddings.word_embeddings', tokens));
  const encoded = layers.stack(embedded, (name, hidden) => {
    const input = layers.quantize(hidden);
    const project = (part: string): Value => layers.dense(`${name}.self.${part}_proj`, input);
    const [query, key] = [project('query'), project('key')];
    const bias = graph.op('Add', [
      positionScores(query, `${name}.self.key_proj`, backward),
      graph.op('Transpose', [positionScores(key, `${name}.self.query_proj`, forward)], { perm: [0, 1, 3, 2] }),
    ]);
    const attended = layers.attend([query, key, project('value')], { bias, scale });
    return layers.residual({ dense: `${name}.output.dense`, norm: `${name}.output.LayerNorm` }, attended, hidden);
  });
  const pooled = graph.fused('Gelu', [layers.dense('pooler.dense', layers.quantize(layers.slice(encoded, 1, 0, 1)))]);
  return layers.dense('classifier', layers.quantize(pooled));
}

/** Near distances have a row each, and far ones share rows on a logarithmic scale. */
function bucket(offset: number): number {
  const exact = BUCKETS / 2;
  const distance = Math.abs(offset);
  const share = Math.log(distance / exact) / Math.log(LONGEST_DISTANCE / exact);
  const size = distance <= exact ? distance : exact + Math.ceil(share * (exact - 1));
  return Math.min(2 * BUCKETS - 1, BUCKETS + Math.sign(offset) * size);
}
