import { isUtf8 } from 'node:buffer';
import type { SchemaElement } from 'hyparquet';
import { isObject, objectJson } from '../exact-json.js';

const DAY_MS = 86_400_000;
const FRACTION_DIGITS = { MILLIS: 3, MICROS: 6, NANOS: 9 } as const;

/** How a flat column's stored values become JSON text, and how a cell's text is stored again. */
export interface Codec {
  toJson(stored: never): string;
  /** Absent where the column is written back as text. */
  readonly fromText?: (text: string) => unknown;
  /** Whether `toJson` takes the value as stored, since hyparquet's conversion would lose digits. */
  readonly isRaw?: true;
}

export function codecOf({ type, converted_type: converted, logical_type: logical, scale }: SchemaElement): Codec {
  if (logical?.type === 'DECIMAL') return decimal(logical.scale);
  if (converted === 'DECIMAL') return decimal(scale ?? 0);
  if (logical?.type === 'TIMESTAMP') return timestamp(FRACTION_DIGITS[logical.unit], logical.isAdjustedToUTC);
  if (logical?.type === 'TIME') return timeOfDay(FRACTION_DIGITS[logical.unit]);
  if (converted === 'TIMESTAMP_MILLIS') return timestamp(3, true);
  if (converted === 'TIMESTAMP_MICROS') return timestamp(6, true);
  if (converted === 'DATE' || logical?.type === 'DATE') return date;
  if (type === 'FLOAT') return { toJson: (value: number) => valueJson(shortestFloat(value)), fromText: Number };
  if (type === 'DOUBLE' || type === 'INT32') return { toJson: valueJson, fromText: Number };
  if (type === 'INT64') return { toJson: valueJson, fromText: BigInt };
  if (type === 'BOOLEAN') return { toJson: valueJson, fromText: (text) => text === 'true' };
  return { toJson: valueJson };
}

/** The JSON text of anything that hyparquet gives. */
function valueJson(value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'number' && !Number.isFinite(value)) return `"${value}"`;
  if (typeof value !== 'object' || value === null || value instanceof Date) return JSON.stringify(value ?? null);
  if (value instanceof Uint8Array)
    return JSON.stringify(Buffer.from(value).toString(isUtf8(value) ? 'utf8' : 'base64'));
  if (isObject(value)) return objectJson(Object.entries(value).map(([name, child]) => [name, valueJson(child)]));
  return `[${(value as unknown[]).map(valueJson).join(',')}]`;
}

/** For times inside lists and structs, and Spark's INT96. hyparquet's own parsers keep only milliseconds. */
export const TIME_PARSERS = {
  timestampFromMilliseconds: (ticks: bigint): string => `${isoText(ticks, 3)}Z`,
  timestampFromMicroseconds: (ticks: bigint): string => `${isoText(ticks, 6)}Z`,
  timestampFromNanoseconds: (ticks: bigint): string => `${isoText(ticks, 9)}Z`,
  dateFromDays: (days: number): string => new Date(days * DAY_MS).toISOString().replace(/T.*/, ''),
};

const date: Codec = {
  isRaw: true,
  toJson: (days: number) => `"${TIME_PARSERS.dateFromDays(days)}"`,
  fromText: (text) => Date.parse(text) / DAY_MS,
};

function decimal(scale: number): Codec {
  return {
    isRaw: true,
    toJson(stored: Uint8Array | bigint | number) {
      const whole =
        stored instanceof Uint8Array
          ? BigInt.asIntN(stored.length * 8, BigInt(`0x0${Buffer.from(stored).toString('hex')}`))
          : BigInt(stored);
      const digits = String(whole < 0n ? -whole : whole).padStart(scale + 1, '0');
      return (whole < 0n ? '-' : '') + (scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
    },
    fromText: (text) => BigInt(text.replace('.', '')),
  };
}

function timestamp(digits: number, isUtc: boolean): Codec {
  return {
    isRaw: true,
    toJson: (ticks: bigint) => `"${isoText(ticks, digits)}${isUtc ? 'Z' : ''}"`,
    fromText(text) {
      const [seconds, fraction = ''] = text.replace('Z', '').split('.');
      return BigInt(Date.parse(`${seconds}Z`) / 1000) * 10n ** BigInt(digits) + BigInt(fraction.padEnd(digits, '0'));
    },
  };
}

function timeOfDay(digits: number): Codec {
  return { isRaw: true, toJson: (ticks: bigint | number) => `"${isoText(BigInt(ticks), digits).slice(11)}"` };
}

function isoText(ticks: bigint, digits: number): string {
  const perSecond = 10n ** BigInt(digits);
  const fraction = ((ticks % perSecond) + perSecond) % perSecond;
  const seconds = new Date(Number((ticks - fraction) / perSecond) * 1000).toISOString().slice(0, -5);
  return fraction === 0n
    ? seconds
    : `${seconds}.${String(fraction)
        .padStart(digits, '0')
        .replace(/(?:000)+$/, '')}`;
}

/** A 32-bit 0.1 is 0.10000000149011612 as a double. */
function shortestFloat(value: number): number {
  const candidates = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  return candidates.find((candidate) => Math.fround(candidate) === value) ?? value;
}
