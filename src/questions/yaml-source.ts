import { type Document, isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { messageOf } from '../errors.js';

export type Path = readonly PropertyKey[];

export interface Problem {
  readonly line: number;
  readonly message: string;
}

/** A parsed question file, in which every label is the text that was written. */
export interface YamlSource {
  /** Undefined when the text is not YAML. */
  readonly plain: unknown;
  /** The same with Maps, which keep keys such as `10` and `2` in their order. */
  readonly ordered: unknown;
  readonly problems: Problem[];
  lineOf(path: Path): number;
}

const TYPED_KEYS = new Set([
  'threshold',
  'score',
  'swap',
  'tie_break',
  'temperature',
  'max_tokens',
  'repetitions',
  'min_successful_judges',
]);
const KEYWORD_KEYS = new Set(['kind', 'type', 'good_answer', 'aggregator', 'route']);
const LABEL_MAPS = new Set(['criteria', 'gold_map']);
const PROSE_KEYS = new Set(['instructions', 'criteria', 'not_applicable', 'prompt', 'system_prompt']);
const SIDES = new Map(Object.entries({ true: 'true', yes: 'true', false: 'false', no: 'false' }));

export function parseYaml(written: string): YamlSource {
  // Text copied from a web page has no-break spaces where YAML wants plain ones.
  const text = written
    .replace(/\r\n?/g, '\n')
    .replace(/(?:^|[:,-])[ \u00a0]+/gm, (gap) => gap.replaceAll('\u00a0', ' '));
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, schema: 'core', stringKeys: true, prettyErrors: false });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const lineOf = (path: Path): number => lineAt(offsetOf(document, path));
  const problems = document.errors.map(({ code, message, pos }) => {
    const line = lineAt(pos[0]);
    return { line, message: explain(code, message, text.split('\n')[line - 1] ?? '') };
  });
  const unreadable = { plain: undefined, ordered: undefined, lineOf };
  const fence = text.search(/^```/m);
  if (fence >= 0)
    return {
      ...unreadable,
      problems: [{ line: lineAt(fence), message: 'a Markdown fence is not YAML. Remove the lines with ```.' }],
    };
  // After a syntax error the parser's further complaints are echoes of it.
  const broken = document.errors.findIndex(({ code }) => code !== 'DUPLICATE_KEY');
  if (broken >= 0) return { ...unreadable, problems: problems.slice(0, broken + 1) };
  for (const [offset, message] of cutTexts(document, text)) problems.push({ line: lineAt(offset), message });
  keepWrittenText(document);
  try {
    return { plain: document.toJS(), ordered: document.toJS({ mapAsMap: true }), problems, lineOf };
  } catch (error) {
    return { ...unreadable, problems: [{ line: 1, message: messageOf(error) }] };
  }
}

function explain(code: string, message: string, line: string): string {
  if (code === 'DUPLICATE_KEY') return `a key is given twice, in "${line.trim().slice(0, 60)}". Keep one.`;
  if (/(?:[:-]\s+)\{\{/.test(line)) return 'a text that starts with {{ needs quotes around it.';
  if (/:\s.*:\s/.test(line)) return `${message}. A text that has ": " in it needs quotes around it.`;
  return `${message}.`;
}

/** Where YAML ends an unquoted text, without complaint, before its writer probably meant it to end. */
function cutTexts(document: Document, text: string): [offset: number, message: string][] {
  const cuts: [number, string][] = [];
  visit(document, {
    Scalar(position, { type, source, range }, ancestors) {
      const isProse = ancestors
        .filter(isPair)
        .slice(2)
        .some(({ key }) => PROSE_KEYS.has(String(key)));
      if (position === 'key' || type !== 'PLAIN' || !source || !range || !isProse) return;
      const [, end] = range;
      const rest = text.slice(end, end + 200);
      const shown = `"${source.slice(-40)}"`;
      if (/^ +#\w/.test(rest) && !/[.?!]$/.test(source))
        cuts.push([end, `# starts a comment after ${shown}. Put quotes around the text, or a space after #.`]);
      // One last word with no description, as in {a: text, other}, is taken to be a label.
      if (position === 'value' && /^,\s*[^\s:,{}#"']+(?: [^\n:,{}]+[,}]|,)/.test(rest))
        cuts.push([end, `a comma inside { } ends the text after ${shown}. Put quotes around the text.`]);
    },
  });
  return cuts;
}

function keepWrittenText(document: Document): void {
  visit(document, {
    Map(_, map) {
      if (![map.get('kind'), map.get('type')].some((kind) => /^noul$/i.test(String(kind)))) return;
      const criteria = map.get('criteria');
      for (const { key } of isMap(criteria) ? criteria.items : []) {
        if (isScalar(key)) key.value = SIDES.get(String(key.value).toLowerCase()) ?? key.value;
      }
    },
    Scalar(position, scalar, ancestors) {
      const keys = ancestors.filter(isPair).map((pair) => String(pair.key));
      if (position === 'key' || keys.includes('extra_body')) return;
      if (typeof position === 'number') {
        if (scalar.source) scalar.value = scalar.source;
        return;
      }
      const isInLabelMap = LABEL_MAPS.has(keys.at(-2) ?? '') && !isSeq(ancestors.at(-3)) && keys.length > 3;
      const key = isInLabelMap ? '' : (keys.at(-1) ?? '');
      if (scalar.value === null || TYPED_KEYS.has(key)) return;
      scalar.value = KEYWORD_KEYS.has(key) ? scalar.source?.toLowerCase() : scalar.source;
    },
  });
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.findLast(({ key }) => String(key) === String(step)) : undefined;
    const marker: unknown = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}
