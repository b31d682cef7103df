// Draws the summary: the verdict, the figures, levels, lateness, instances and shards.
import {$, empty, h, pill, show, table} from './dom.js';
import {count, duration, gist, number, plural, relative, sum, topic} from './format.js';

/** Every message is overdue for the moment that its delivery takes. */
const LATE_FROM_MS = 2_000;
const COLOURS = 6;

const FINDINGS = {
  'unowned-shards': ['bad', 'No owner'], down: ['bad', 'Down'], stalled: ['bad', 'Stalled'], intake: ['bad', 'Intake'],
  schema: ['bad', 'Schema'], parked: ['warn', 'Parked'], paused: ['warn', 'Paused'], paced: ['info', 'Paced'],
  'lost-topic': ['bad', 'Lost topic'], 'old-snapshot': ['warn', 'Old snapshot'], 'series-behind': ['bad', 'Series'],
};
const REACH = {seconds: 'within 2 minutes', minutes: 'within 2 hours', hours: 'within 2 days', days: 'later'};

export function drawSummary(summary) {
  verdict(summary);
  figures(summary);
  levels(summary.levels);
  lateness(summary.lateness);
  instances(summary);
}

function verdict({status, findings, overdueMs}) {
  let [tone, headline] = ['good', 'Everything is on time'];
  if (status !== 'UP') [tone, headline] = ['bad', 'Delivery needs attention'];
  else if (overdueMs >= LATE_FROM_MS) [tone, headline] = ['warn', `Delivery is ${duration(overdueMs)} behind`];
  else if (findings.some(one => one.kind !== 'old-snapshot')) [tone, headline] = ['warn', 'Delivery works, but some messages are held back'];
  else if (findings.length) [tone, headline] = ['warn', 'Delivery works, but an old snapshot slows it'];
  $('verdict').dataset.tone = tone;
  document.title = `${headline} · Delaywheel`;
  show($('verdict'),
    h('h2', {role: 'status'}, headline),
    findings.length > 0 && h('ul', null, findings.map(finding => h('li', null,
      pill(...FINDINGS[finding.kind]),
      h('span', null, finding.topic && h('strong', {title: finding.topic}, topic(finding.topic)), gist(finding.text))))));
}

function figures(summary) {
  const figure = (name, value, note, tone = '') =>
    h('div', {class: `card ${tone}`}, h('dt', null, name), h('dd', null, value), h('dd', {class: 'muted'}, note));
  const {late} = summary;
  const oldestMs = Math.max(summary.overdueMs, late.oldestMs);
  const isLate = oldestMs >= LATE_FROM_MS;
  const where = late.to ? topic(late.to) : plural(late.destinations, 'destination');
  const delivered = summary.lateness && deliveredCount(summary.lateness);
  const living = summary.instances.filter(one => one.alive).length;
  show($('figures'),
    figure('Pending', count(sum(summary.levels.map(level => level.pending))), 'on all levels'),
    figure('Oldest overdue', isLate ? duration(oldestMs) : 'None',
      late.destinations ? `${count(late.messages)} overdue in ${where}`
        : isLate ? 'not yet on the finest level' : 'nothing is late',
      isLate ? (summary.status === 'UP' ? 'warn' : 'bad') : ''),
    figure('99% delivered within', delivered ? duration(percentile(summary.lateness, 0.99)) : '–',
      summary.lateness ? `${number(delivered)} in the last ${summary.lateness.minutes} minutes` : 'needs Micrometer'),
    figure('Parked', count(summary.parked), 'waiting for an operator', summary.parked.value ? 'warn' : ''),
    figure('Shards owned', `${summary.shards - summary.shardsUnowned} of ${summary.shards}`,
      `by ${plural(living, 'instance')}`, summary.shardsUnowned ? 'bad' : ''));
}

const deliveredCount = ({buckets}) => buckets.reduce((total, bucket) => total + bucket.count, 0);

/** An upper bound: the end of the bucket that the percentile falls into. */
function percentile(histogram, share) {
  let left = deliveredCount(histogram) * share;
  const bucket = histogram.buckets.find(one => (left -= one.count) <= 0);
  return Math.min(bucket.upToMs ?? Infinity, histogram.maxMs);
}

const meter = (share, tone = '') =>
  h('span', {class: `meter ${tone}`, 'aria-hidden': 'true'}, share > 0 && h('i', {style: `width: ${share * 100}%`}));

function levels(all) {
  const most = Math.max(1, ...all.map(level => level.pending.value));
  show($('levels'),
    h('ul', {class: 'levels'}, all.map(level => h('li', null,
      h('span', null, h('strong', null, level.name), h('span', {class: 'muted'}, `due ${REACH[level.name]}`)),
      h('span', {class: 'number'}, count(level.pending)),
      meter(level.pending.value / most)))),
    all.some(level => level.pending.accuracy !== 'EXACT') && h('p', {class: 'note'}, '≈ marks an estimate.'));
}

function lateness(histogram) {
  if (!histogram) {
    show($('lateness'), empty('Add micrometer-core to the application to see this.'));
    return;
  }
  const most = Math.max(...histogram.buckets.map(bucket => bucket.count));
  const label = (bucket, index) =>
    bucket.upToMs ? `≤ ${duration(bucket.upToMs)}` : `> ${duration(histogram.buckets[index - 1].upToMs)}`;
  show($('lateness'), most === 0 ? empty('This instance has delivered nothing lately.') : [
    h('ul', {class: 'histogram'}, histogram.buckets.map((bucket, index) => h('li', null,
      h('span', {class: 'muted'}, label(bucket, index)),
      meter(bucket.count / most, bucket.upToMs <= 1_000 ? 'good' : 'warn'),
      h('span', {class: bucket.count ? 'number' : 'number muted'}, number(bucket.count))))),
    h('p', {class: 'note'}, `From when a message could first have left to the broker's acknowledgement. The worst was ${duration(histogram.maxMs)}.`),
  ]);
}

function instances({instances: all, shards, shardsUnowned}) {
  const colour = one => one?.alive ? `owner-${all.indexOf(one) % COLOURS}` : 'unowned';
  const cell = (unused, shard) => {
    const owner = all.find(one => one.shards.includes(shard));
    return h('i', {class: colour(owner), title: `Shard ${shard}: ${owner?.alive ? owner.name : 'no owner'}`});
  };
  const row = one => h('tr', {'data-key': one.id},
    h('th', {scope: 'row', title: one.id},
      h('i', {class: `swatch ${colour(one)}`}), one.name, one.self && h('span', {class: 'muted'}, ' (this one)')),
    h('td', null, one.alive ? pill('good', 'Alive') : pill('bad', 'Silent')),
    h('td', {class: 'number'}, number(one.shards.length)),
    h('td', {class: 'number'}, relative(one.seen)));
  show($('instances'),
    all.length ? table(['Instance', 'State', '#Shards', '#Last seen'], all.map(row)) : empty('No instance delivers.'),
    h('div', {class: 'shards', role: 'img', 'aria-label': `${shards} shards, ${shardsUnowned} without an owner`},
      Array.from({length: shards}, cell)));
}
