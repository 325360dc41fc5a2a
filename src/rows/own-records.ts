import { isObject } from './exact-json.js';
import { fieldJson } from './fields.js';
import type { RecordFields } from './record.js';
import { Row } from './row.js';

/** Whether a value is one of classifyq's own records. */
export function isRecord(value: unknown): value is RecordFields {
  return (
    isObject(value) &&
    Number.isInteger(value.index) &&
    'row' in value &&
    isObject(value.answers) &&
    'error_kind' in value
  );
}

/** The row that a record was made for, with its index. Any other row is given back as it is. */
export function unwrapRecord(line: Row): Row {
  const record = line.value;
  if (!isRecord(record)) return line;
  const row =
    record.error_kind === 'input'
      ? Row.unreadable(String(record.row), record.error_message ?? 'This row could not be read.')
      : Row.parse(fieldJson(line, 'row') ?? 'null');
  row.index = record.index;
  return row;
}
