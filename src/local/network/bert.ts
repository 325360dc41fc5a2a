import type { Value } from './graph.js';
import type { Layers } from './layers.js';

/** BERT as a sentence encoder, such as MiniLM. Gives each token's vector. */
export function bert(layers: Layers, tokens: Value): Value {
  const { graph } = layers;
  const positions = graph.op('Add', [
    layers.floats('embeddings.position_embeddings.weight'),
    layers.lookUp('embeddings.token_type_embeddings', graph.integers([0])),
  ]);
  const embedded = graph.op('Add', [
    layers.lookUp('embeddings.word_embeddings', tokens),
    layers.slice(positions, 0, 0, layers.lengthOf(tokens)),
  ]);
  return layers.stack(layers.normalize('embeddings.LayerNorm', embedded), (name, hidden) => {
    const input = layers.quantize(hidden);
    const attended = layers.attend(
      ['query', 'key', 'value'].map((part) => layers.dense(`${name}.self.${part}`, input)),
    );
    return layers.residual({ dense: `${name}.output.dense`, norm: `${name}.output.LayerNorm` }, attended, hidden);
  });
}
