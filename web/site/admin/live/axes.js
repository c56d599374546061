// Where a chart's marks go, and how its figures read.

const digits = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 3 });

/** @type {(unit: string) => (value: number) => string} */
export const inUnit = (unit) => (value) => digits.format(value) + unit;

/** @param {number} count */
export function bytes(count) {
  const power = Math.max(0, Math.min(3, Math.floor(Math.log10(count) / 3)));
  return `${digits.format(count / 1000 ** power)} ${["B", "kB", "MB", "GB"][power]}`;
}

/** The least of 1, 2 and 5 times a power of ten that is no less than a value. @param {number} value */
export function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((each) => each * power >= value) ?? 10);
}

/**
 * Round values from zero to at least the peak.
 * @param {number} peak
 * @param {number} finest the least step between two
 */
export function valueMarks(peak, finest) {
  const step = roundUp(Math.max(peak / 4, finest));
  return Array.from({ length: Math.max(2, Math.ceil(peak / step)) + 1 }, (_, i) => i * step);
}

const MINUTES = [1, 2, 5, 10, 15, 20, 30, 60, 120, 180, 240, 360, 720];

/**
 * Unix times that are round on the browser's clock.
 * @param {number} from
 * @param {number} to
 * @param {number} most how many fit
 */
export function timeMarks(from, to, most) {
  const step = 60 * (MINUTES.find((minutes) => (to - from) / (60 * minutes) <= most) ?? 1440);
  const offset = -60 * new Date(to * 1000).getTimezoneOffset();
  const marks = [];
  for (let at = Math.ceil((from + offset) / step) * step - offset; at <= to; at += step) marks.push(at);
  return marks;
}
