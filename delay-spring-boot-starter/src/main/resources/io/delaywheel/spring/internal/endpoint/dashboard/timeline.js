// The chart of what falls due. Its bars are buttons: one tab stop, with the arrow keys between them.
import {read, server} from './api.js';
import {$, button, empty, failure, h, show} from './dom.js';
import {clock, compact, count, day, number, topic, weekday} from './format.js';

const RANGES = {
  hour: {
    floor: date => date.setSeconds(0, 0),
    isTick: date => date.getMinutes() % 10 === 0,
    tick: clock,
    period: (from, before) => `${clock(from)}–${clock(before)}`,
  },
  day: {
    floor: date => date.setMinutes(date.getMinutes() < 30 ? 0 : 30, 0, 0),
    isTick: date => date.getMinutes() === 0 && date.getHours() % 3 === 0,
    tick: clock,
    period: (from, before) => `${weekday(from)}, ${clock(from)}–${clock(before)}`,
  },
  month: {
    floor: date => date.setHours(0, 0, 0, 0),
    isTick: (date, index) => index % 5 === 0,
    // Bars are 24 hours wide, so after a change of the clocks only their middle is sure to be on the right day.
    tick: from => day(noon(from)),
    period: from => weekday(noon(from)),
  },
};
const TOPICS_SHOWN = 5;
const noon =  midnight => midnight + 43_200_000;

let range = 'day';
let current = 0;
let requests = 0;

export function chooseRange(chosen) {
  range = chosen;
  current = 0;
  show($('timeline'), empty('Loading…'));
  show($('peak'));
  document.querySelectorAll('[data-range]').forEach(tab => tab.setAttribute('aria-pressed', tab.dataset.range === range));
  return loadTimeline();
}

export async function loadTimeline() {
  const request = ++requests;
  const from = new Date(RANGES[range].floor(new Date(server.now()))).toISOString();
  const answer = await read('timeline', {range, from}).catch(error => ({error}));
  if (request !== requests) return;
  show($('timeline'), answer.error ? failure(answer.error) : chart(answer));
  const most = Math.max(0, ...answer.counts ?? []);
  if (most === 0) {
    show($('peak'));
    return;
  }
  const start = Date.parse(answer.from) + answer.counts.indexOf(most) * answer.widthMs;
  await loadBreakdown($('peak'), 'At the peak', iso(start), iso(start + answer.widthMs), () => request === requests);
}

const iso = instant => new Date(instant).toISOString();

/** Shows the topics that have most falling due in a period, unless that is no longer wanted by then. */
export async function loadBreakdown(container, lead, from, before, isWanted) {
  const content = await read('breakdown', {from, before}).then(({destinations, destinationCount}) => {
    const shown = destinations.slice(0, TOPICS_SHOWN);
    return shown.length > 0 && h('p', {class: 'breakdown'}, h('span', {class: 'muted'}, `${lead}:`),
      shown.map(({to, due}) => button(`${topic(to)} ${count(due)}`, 'search', {key: to, query: JSON.stringify({to, from, before})})),
      destinationCount > shown.length && h('span', {class: 'muted'}, `and ${number(destinationCount - shown.length)} more`));
  }, failure);
  if (isWanted()) show(container, content);
}

function chart({from, widthMs, counts, accuracy}) {
  const most = Math.max(...counts);
  if (most === 0) return empty(`Nothing falls due in the next ${range}.`);
  const {isTick, tick, period} = RANGES[range];
  const step = gridStep(most);
  const lines = Math.ceil(most / step);
  const startOf = index => Date.parse(from) + index * widthMs;
  const amount = value => count({value, accuracy});
  const peak = counts.indexOf(most);
  const bar = (value, index) => {
    const words = `${period(startOf(index), startOf(index + 1))}: ${amount(value)}`;
    return h('button', {
        type: 'button', 'data-action': 'search', 'data-query': JSON.stringify({from: iso(startOf(index)), before: iso(startOf(index + 1))}),
        'aria-label': words, tabindex: index === current ? 0 : -1, class: index < counts.length / 2 ? 'early' : 'late',
      },
      h('i', {class: index === peak && 'peak', style: `height: ${value / (step * lines) * 100}%`, hidden: value === 0 && ''}),
      isTick(new Date(startOf(index)), index) && h('small', {'aria-hidden': 'true'}, tick(startOf(index))));
  };
  return [
    h('p', {class: 'lead'},
      h('strong', null, amount(counts.reduce((a, b) => a + b))), ` in the next ${range}. The peak is `,
      h('strong', null, amount(most)), ` (${period(startOf(peak), startOf(peak + 1))}).`,
      accuracy === 'AT_LEAST' && ' There are too many to count, so the bars are incomplete.'),
    h('div', {class: 'chart'},
      h('div', {class: 'grid', 'aria-hidden': 'true'},
        Array.from({length: lines + 1}, (unused, line) => h('div', null, h('span', null, compact(step * (lines - line)))))),
      h('div', {class: 'bars', role: 'toolbar', 'aria-label': 'Periods. Choose one to list its messages.'}, counts.map(bar))),
  ];
}

/** A round step that divides the highest bar into at most four. */
function gridStep(most) {
  const magnitude = 10 ** Math.max(0, Math.floor(Math.log10(most / 4)));
  return magnitude * [1, 2, 5, 10].find(factor => magnitude * factor * 4 >= most);
}

$('timeline').addEventListener('keydown', event => {
  const bars = [...$('timeline').querySelectorAll('.bars button')];
  const at = bars.indexOf(event.target);
  const next = {ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1}[event.key];
  if (at >= 0 && bars[next]) {
    event.preventDefault();
    current = next;
    bars.forEach((bar, index) => bar.tabIndex = index === current ? 0 : -1);
    bars[current].focus();
  }
});
