const DAY_MS = 86_400_000;
const DAYS_FROM_1900_TO_1970 = 25_569;
const DAYS_FROM_1900_TO_1904 = 1462;
const LAST_DAY = 2_958_466;

/** Turns a cell's number into the text that it stands for, or leaves it a number. */
export type NumberFormat = (value: number) => string | number;

/** Formats that a workbook names by number alone. Those from 27 to 36 and from 50 on are East Asian and Thai. */
const BUILT_IN: readonly [first: number, last: number, code: string][] = [
  [14, 17, 'yyyy-mm-dd'],
  [18, 21, 'hh:mm'],
  [22, 22, 'yyyy-mm-dd'],
  [27, 31, 'yyyy-mm-dd'],
  [32, 35, 'hh:mm'],
  [36, 36, 'yyyy-mm-dd'],
  [45, 45, 'mm:ss'],
  [46, 46, '[h]:mm:ss'],
  [47, 47, 'mm:ss'],
  [50, 58, 'yyyy-mm-dd'],
  [71, 81, 'yyyy-mm-dd'],
];

/** Undefined for a format that only changes how a number looks. */
export function numberFormat(id: number, custom: string | undefined, is1904: boolean): NumberFormat | undefined {
  const code = custom ?? BUILT_IN.find(([first, last]) => id >= first && id <= last)?.[2] ?? '';
  if (/^00+$/.test(code)) return (value) => padded(value, code.length);
  const tokens = code.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|[ap]m?\/[ap]m?/gi, '');
  if (/\[[hms]/i.test(tokens)) return elapsed;
  const isTime = /[hs]/i.test(tokens);
  if (!isTime && !/[ymd]/i.test(tokens)) return undefined;
  const isTimeOfDay = isTime && !/[yd]/i.test(tokens);
  return (serial) => {
    if (!(serial >= 0 && serial < LAST_DAY)) return serial;
    // Excel counts a 29 February 1900.
    const days = serial + (is1904 ? DAYS_FROM_1900_TO_1904 : serial < 60 ? 1 : 0) - DAYS_FROM_1900_TO_1970;
    const iso = new Date(Math.round(days * DAY_MS)).toISOString().replace(/(?:\.000)?Z/, '');
    return isTimeOfDay && serial < 1 ? iso.slice(11) : iso.replace(/T00:00:00$/, '');
  };
}

/** Postcodes and ids keep their leading zeros by a format. */
function padded(value: number, digits: number): string | number {
  return Number.isSafeInteger(value) && value >= 0 ? String(value).padStart(digits, '0') : value;
}

function elapsed(days: number): string {
  const seconds = Math.round(Math.abs(days) * 86_400);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  return (days < 0 ? '-' : '') + parts.map((part) => String(part).padStart(2, '0')).join(':');
}
