import type { Value } from './graph.js';
import type { Layers } from './layers.js';

/** The longest sequence that a network with relative positions takes. */
const SPAN = 512;

/** A table's row for each distance from one token to another, from `1 - SPAN` to `SPAN`. */
export function offsetRows(layers: Layers, rowOf: (offset: number) => number): Value {
  return layers.graph.integers(Array.from({ length: 2 * SPAN }, (_, at) => rowOf(at + 1 - SPAN)));
}

/** Keeps, of a last axis laid out by `offsetRows`, the 2 × length distances around zero. */
export function nearOffsets(layers: Layers, table: Value, length: Value): Value {
  const span = layers.graph.integers([SPAN]);
  return layers.slice(table, -1, layers.graph.op('Sub', [span, length]), layers.graph.op('Add', [span, length]));
}

/**
 * From scores by [batch, head, token, distance] to scores by [batch, head, token, other token].
 * Reading the same numbers in rows that are one shorter shifts each row by one, which is far quicker than a gather.
 */
export function byPosition(layers: Layers, scores: Value, length: Value): Value {
  const { graph } = layers;
  const flat = graph.op('Reshape', [scores, graph.integers([0, 0, -1])]);
  const shifted = layers.slice(flat, 2, graph.op('Sub', [length, graph.integers([1])]), -1);
  const shape = graph.op('Concat', [graph.integers([0, 0]), length, graph.integers([-1])], { axis: 0 });
  return layers.slice(graph.op('Reshape', [shifted, shape]), 3, 0, length);
}
