// Numbers, durations, times and topics as people read them. Times are in the browser's zone.
import {server} from './api.js';

const MARKS = {EXACT: '', ESTIMATED: '≈ ', AT_LEAST: '≥ '};
const ROUNDED = new Intl.NumberFormat('en', {maximumSignificantDigits: 3});
const COMPACT = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});
const UNITS = [['d', 86_400_000], ['h', 3_600_000], ['min', 60_000], ['s', 1_000], ['ms', 1]];
const formatter = options => new Intl.DateTimeFormat('en-GB', {hourCycle: 'h23', ...options});
const MINUTE = {hour: '2-digit', minute: '2-digit'};

export const number = value => value.toLocaleString('en');

export const compact = value => COMPACT.format(value);

export const plural = (value, word) => `${number(value)} ${word}${value === 1 ? '' : 's'}`;

/** An estimate is marked, and shows no more digits than it can stand for. */
export const count = ({value, accuracy}) =>
  MARKS[accuracy] + (accuracy === 'EXACT' ? number(value) : ROUNDED.format(value));

export const sum = counts => ({
  value: counts.reduce((total, one) => total + one.value, 0),
  accuracy: ['AT_LEAST', 'ESTIMATED'].find(worst => counts.some(one => one.accuracy === worst)) ?? 'EXACT',
});

/** The two largest units, such as "3 h 20 min". */
export function duration(ms) {
  const index = UNITS.findIndex(([, size]) => ms >= size);
  if (index < 0) return '0 ms';
  const [name, size] = UNITS[index];
  const rest = size > 1_000 ? Math.floor((ms % size) / UNITS[index + 1][1]) : 0;
  return `${Math.floor(ms / size)} ${name}` + (rest ? ` ${rest} ${UNITS[index + 1][0]}` : '');
}

export function relative(instant) {
  const ms = new Date(instant) - server.now();
  if (Math.abs(ms) < 1_000) return 'now';
  return ms > 0 ? `in ${duration(ms)}` : `${duration(-ms)} ago`;
}

/** A time from now in one unit and in words, such as "in 9 days". */
export function spoken(instant) {
  const ms = new Date(instant) - server.now();
  const [unit, size] = [['year', 31_557_600_000], ['day', 86_400_000], ['hour', 3_600_000], ['minute', 60_000]]
    .find(([, length]) => Math.abs(ms) >= 1.5 * length) ?? ['second', 1_000];
  return new Intl.RelativeTimeFormat('en').format(Math.round(ms / size), unit);
}

const using = options => {
  const format = formatter(options);
  return instant => format.format(new Date(instant));
};
export const clock = using(MINUTE);
export const day = using({day: 'numeric', month: 'short'});
export const weekday = using({weekday: 'short', day: 'numeric', month: 'short'});
export const zonedClock = using({...MINUTE, second: '2-digit', timeZoneName: 'short'});
export const time = using({day: 'numeric', month: 'short', year: 'numeric', ...MINUTE, second: '2-digit'});

export const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
const dated = using({weekday: 'short', day: 'numeric', month: 'long', year: 'numeric', ...MINUTE});

/** A time that cannot be misread: with its weekday, its zone and how far off it is. */
export const inFull = instant => `${dated(instant)} ${zone}, ${spoken(instant)}`;

/** The value of a datetime-local field. */
export function fieldTime(instant) {
  const date = new Date(instant);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** The shortest name that means this topic to the application. */
export function topic(name) {
  const own = `persistent://${server.namespace}/`;
  return name.startsWith(own) ? name.slice(own.length) : name.replace(/^persistent:\/\//, '');
}

/** An error without the request id, addresses and repeated class names that Pulsar's client wraps it in. */
export const gist = text =>
  text.replace(/\{"errorMsg":"(?:[\w.$]+Exception: )?(.*?)(?: caused by .*)?","reqId":.*/, '$1');
