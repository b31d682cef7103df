// With tenants: all wheels together, and a link to each. The rest of the page is about the one in its address.
import {read, server} from './api.js';
import {$, dash, empty, failure, h, pages, pill, show, table} from './dom.js';
import {count, duration, gist, number, plural} from './format.js';

const SIZE = 8;
const LATE_FROM_MS = 2_000;
const STATES = {UP: ['good', 'Up'], DEGRADED: ['bad', 'Needs attention'], DOWN: ['bad', 'Down'], UNKNOWN: ['', 'Not read yet']};

let offset = 0;
let total = 0;
let requests = 0;

const late = ms => ms >= LATE_FROM_MS ? duration(ms) : dash();

const row = one => h('tr', {'data-key': one.name, 'aria-current': one.name === server.wheel && 'true'},
  h('th', {scope: 'row'}, h('span', null, h('a', {href: `?${new URLSearchParams({wheel: one.name})}`}, one.name),
    one.name === server.wheel && h('span', {class: 'muted'}, ' (shown below)'))),
  h('td', {class: 'whole'}, pill(...STATES[one.status])),
  h('td', {class: 'number'}, one.pending ? count(one.pending) : dash()),
  h('td', {class: 'number'}, late(one.overdueMs)),
  h('td', {class: 'number'}, one.parked?.value ? count(one.parked) : dash()),
  h('td', {class: 'reason'}, gist(one.error ?? one.findings?.[0]?.text ?? '') || dash()));

function sums({wheelsByStatus: states, pending, parked, overdueMs}) {
  const all = Object.values(states).reduce((sum, some) => sum + some, 0);
  const unread = (states.DOWN ?? 0) + (states.UNKNOWN ?? 0);
  return `${plural(all, 'wheel')}, ${number(states.UP ?? 0)} up. ${count(pending)} pending and ${count(parked)} parked`
    + (overdueMs >= LATE_FROM_MS ? `, up to ${duration(overdueMs)} behind` : '') + (unread ? `, without the ${number(unread)} that cannot be read.` : '.');
}

export function turnWheels(direction) {
  const next = {first: 0, next: offset + SIZE, previous: offset - SIZE}[direction];
  if (next === 0 || (next > 0 && next < total)) offset = next;
  return loadWheels();
}

/** With no wheel in the address, it picks the most troubled that can be read. */
export async function loadWheels() {
  if (!server.tenants) return;
  const request = ++requests;
  $('wheels-card').hidden = false;
  const answer = await read('wheels', {wheel: '', filter: $('wheel-filter').value.trim(), offset, size: SIZE}).catch(error => ({error}));
  if (request !== requests) return;
  if (answer.error) return show($('wheels'), failure(answer.error));
  const {wheels, wheelCount} = answer;
  if (!server.wheel && wheels.length) {
    server.wheel = (wheels.find(one => !one.error) ?? wheels[0]).name;
    history.replaceState(null, '', `?${new URLSearchParams([['wheel', server.wheel], ...new URLSearchParams(location.search)])}`);
  }
  total = wheelCount;
  $('wheel-name').textContent = server.wheel ? `The wheel ${server.wheel}` : '';
  show($('wheels'), h('p', {'data-key': 'sums'}, sums(answer)),
    wheels.length ? table(['Wheel', 'State', '#Pending', '#Oldest overdue', '#Parked', 'First finding'], wheels.map(row)) : empty('There is no such wheel.'),
    pages('wheels', `${number(offset + 1)}–${number(offset + wheels.length)} of ${number(total)}, the troubled ones first`, offset > 0, offset + wheels.length < total));
}
