import type { SchemaElement } from 'hyparquet';
import { ByteWriter, ParquetWriter, type SchemaElement as WrittenElement } from 'hyparquet-writer';
import { type Cell, doubleOf, textOf } from '../cell.js';
import { Spool } from '../output/spool.js';
import type { ColumnType, TableSpec, TableWriter } from '../table.js';
import { codecOf } from './types.js';

const GROUP_ROWS = 8192;
const GROUP_CHARACTERS = 2_000_000;

const ELEMENTS: Record<ColumnType, Omit<SchemaElement, 'name'>> = {
  string: { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } },
  boolean: { type: 'BOOLEAN' },
  integer: { type: 'INT64' },
  double: { type: 'DOUBLE' },
};

/** A column's type comes before its values, and the last row may change it. So rows wait on disk until the end. */
export function parquetWriter({ columns, types, dialect, destination, spoolFolder }: TableSpec): TableWriter {
  const spool = new Spool(spoolFolder);
  const seen = columns.map(() => new Set<Kind>());
  const elementOf = (name: string, position: number): SchemaElement => {
    const given = types?.get(name);
    const original = (dialect?.schema as SchemaElement[] | undefined)?.find(
      (element) => element.name === name && codecOf(element).fromText,
    );
    const element = given ? ELEMENTS[given] : (original ?? ELEMENTS[narrowestType(seen[position] ?? new Set())]);
    // hyparquet-writer spells INTEGER in a way that Arrow cannot read. The older annotation says the same.
    const logical_type = element.logical_type?.type === 'INTEGER' ? undefined : element.logical_type;
    return { ...element, name, logical_type, repetition_type: 'OPTIONAL' };
  };
  return {
    async write(rows) {
      for (const cells of rows) cells.forEach((cell, position) => seen[position]?.add(kindOf(cell)));
      spool.append(rows.map((cells) => JSON.stringify(cells)));
    },
    async end() {
      const elements = columns.map(elementOf);
      const writer = new ByteWriter();
      const flush = async (): Promise<void> => {
        await destination.write(writer.getBytes());
        writer.index = 0;
      };
      const schema = [{ name: 'root', num_children: elements.length }, ...elements] as WrittenElement[];
      const parquet = new ParquetWriter({ writer, schema });
      for (const rows of rowGroups(spool)) {
        const columnData = elements.map((element, position) => columnOf(element, position, rows));
        await parquet.write({ columnData, rowGroupSize: rows.length });
        await flush();
      }
      await parquet.finish();
      await flush();
    },
    close: () => spool.close(),
  };
}

/** `long` is a whole number that only 64 bits hold. A spreadsheet's empty cell is `blank`. */
type Kind = ColumnType | 'long' | 'blank' | 'null';

function kindOf(cell: Cell): Kind {
  if (cell === null || cell === undefined) return 'null';
  if (typeof cell === 'string') return cell === '' ? 'blank' : 'string';
  if (typeof cell === 'boolean') return 'boolean';
  if (Number.isSafeInteger(cell)) return 'integer';
  const text = textOf(cell);
  if (/^-?\d+$/.test(text)) return String(BigInt.asIntN(64, BigInt(text))) === text ? 'long' : 'string';
  return doubleOf(cell) === undefined ? 'string' : 'double';
}

function narrowestType(seen: ReadonlySet<Kind>): ColumnType {
  const kinds = [...seen].filter((kind) => kind !== 'null' && kind !== 'blank');
  const areAll = (...allowed: Kind[]): boolean => kinds.length > 0 && kinds.every((kind) => allowed.includes(kind));
  if (areAll('boolean')) return 'boolean';
  if (areAll('integer', 'long')) return 'integer';
  return areAll('integer', 'double') ? 'double' : 'string';
}

function* rowGroups(spool: Spool): Generator<Cell[][]> {
  const rows: Cell[][] = [];
  let characters = 0;
  for (const lines of spool.batches()) {
    for (const line of lines) {
      rows.push(JSON.parse(line) as Cell[]);
      characters += line.length;
    }
    if (rows.length < GROUP_ROWS && characters < GROUP_CHARACTERS) continue;
    characters = 0;
    yield rows.splice(0);
  }
  if (rows.length > 0) yield rows;
}

function columnOf(
  element: SchemaElement,
  position: number,
  rows: readonly Cell[][],
): { name: string; data: unknown[] } {
  const codec = codecOf(element);
  const data = rows.map((cells) => {
    const cell = cells[position] ?? null;
    if (cell === null) return null;
    if (!codec.fromText) return textOf(cell);
    return cell === '' ? null : codec.fromText(textOf(cell));
  });
  return { name: element.name, data };
}
