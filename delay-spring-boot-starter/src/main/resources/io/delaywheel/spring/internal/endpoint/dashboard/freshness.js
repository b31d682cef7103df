// Says how old the page's figures are, and marks them as soon as they cannot be trusted.
import {$} from './dom.js';
import {duration, zonedClock} from './format.js';

/** An answer that takes longer is said to be awaited. */
export const SLOW_MS = 2_000;

/** Three refreshes. */
const OLD_MS = 15_000;

let askedAt;
let answeredAt;
let error;

export function asked() {
  askedAt ??= performance.now();
}

export function answered(now) {
  [askedAt, answeredAt, error] = [undefined, performance.now(), undefined];
  $('updated').textContent = `Updated ${zonedClock(now)}`;
  draw();
}

export function failed(cause) {
  [askedAt, error] = [undefined, cause];
  draw();
}

function trouble() {
  const now = performance.now();
  const outdated = answeredAt === undefined ? '' : ' What is shown below is out of date.';
  if (error) return ['No answer', error.message + outdated];
  if (now - askedAt > SLOW_MS) return ['Waiting', `Waiting for the application or its database.${outdated}`];
  const old = now - answeredAt > OLD_MS && askedAt === undefined;
  return old && ['Out of date', `What is shown below is over ${duration(OLD_MS)} old.${$('live').checked ? '' : ' Refresh is off.'}`];
}

function draw() {
  const [title, text = ''] = trouble() || [];
  if ($('failure').textContent !== text) $('failure').textContent = text;
  $('failure').hidden = !text;
  document.body.classList.toggle('stale', Boolean(text));
  if (title) document.title = `${title} · Delaywheel`;
}

setInterval(draw, 500);
