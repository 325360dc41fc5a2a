import type { Interval } from '../metrics/significance.js';

const NONE = '-';

/** To one decimal, but never 0.0% for some or 100.0% for nearly all. */
export function share(value: number | null | undefined): string {
  if (value === null || value === undefined) return NONE;
  if (value > 0 && value < 0.0005) return '<0.1%';
  return value < 1 && value >= 0.9995 ? '>99.9%' : `${(value * 100).toFixed(1)}%`;
}

export function decimal(value: number | null | undefined): string {
  return value?.toFixed(3) ?? NONE;
}

export function between(interval: Interval | undefined): string {
  return `${share(interval?.low)} to ${share(interval?.high)} (95% interval)`;
}
