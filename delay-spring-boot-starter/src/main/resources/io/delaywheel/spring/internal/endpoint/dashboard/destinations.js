// The table of destinations, which the summary gives a page at a time.
import {server} from './api.js';
import {$, button, dash, empty, h, pages, pill, show, table} from './dom.js';
import {count, duration, gist, number, topic} from './format.js';

const SIZE = 10;

const STATES = {
  LOST_TOPIC: ['bad', 'Lost topic'], DOWN: ['bad', 'Down'], NO_OWNER: ['bad', 'Nobody delivers'], STALLED: ['bad', 'Stalled'],
  PAUSED: ['warn', 'Paused'], PARKED: ['warn', 'Has parked'], PACED: ['info', 'Paced'],
};

let offset = 0;
let total = 0;

/** The parameters that ask the summary for the wanted page. */
export const wantedPage = () => ({filter: $('filter').value.trim(), offset, size: SIZE});

export function turnPage(direction) {
  const next = {first: 0, next: offset + SIZE, previous: offset - SIZE}[direction];
  if (next === 0 || (next > 0 && next < total)) offset = next;
  $('destinations').classList.add('waiting');
}

export function drawDestinations({destinations, destinationCount}, asked) {
  total = destinationCount;
  const last = asked.offset + destinations.length;
  $('destinations').classList.remove('waiting');
  show($('topics'), destinations.map(one => h('option', {value: topic(one.to)})));
  show($('destinations'),
    destinations.length ? table(['Topic', 'State', '#Overdue', '#Oldest', '#Parked', ''], destinations.map(row))
      : empty(asked.offset ? 'There are no more.' : asked.filter ? `No topic has '${asked.filter}' in its name.` : 'No message has been sent yet.'),
    pages('destinations', `${number(Math.min(asked.offset + 1, last))}–${number(last)} of ${number(total)}, the troubled ones first`, asked.offset > 0, last < total));
}

function state({state: name, late, imminent}) {
  return pill(...STATES[name] ?? (late ? ['warn', 'Behind'] : imminent ? ['good', 'Flowing'] : ['', 'None due soon']));
}

function row(one) {
  const name = topic(one.to);
  const act = (text, action, data = {}) => button(text, action, {to: one.to, key: action, ...data}, name);
  const query = JSON.stringify({to: one.to});
  return h('tr', {'data-key': one.to},
    h('th', {scope: 'row', title: one.to}, name, one.reason && h('small', {class: 'clipped', title: one.reason}, gist(one.reason))),
    h('td', {class: 'whole'}, h('span', null, state(one),
      one.perSecond && h('span', {class: 'muted'}, ` ${one.perSecond.toLocaleString('en', {maximumSignificantDigits: 3})}/s`))),
    h('td', {class: 'number'}, one.late ? count(one.overdue) : dash()),
    h('td', {class: 'number'}, one.late && one.overdueMs ? duration(one.overdueMs) : dash()),
    h('td', {class: 'number'}, one.parked.value ? count(one.parked) : dash()),
    h('td', {class: 'actions'},
      server.writable && one.parked.value > 0 && h('span', {class: 'group', 'data-key': 'parked'}, act('Retry parked', 'retry'), act('Discard parked', 'bulk-discard', {query})),
      act('Messages', 'search', {query}),
      server.writable && [
        one.paused ? act('Resume', 'resume', {key: 'flow'}) : act('Pause', 'pause', {key: 'flow'}),
        act('Rate', 'rate', {rate: one.perSecond}),
        act('Redirect', 'bulk-redirect', {query}),
      ]));
}
