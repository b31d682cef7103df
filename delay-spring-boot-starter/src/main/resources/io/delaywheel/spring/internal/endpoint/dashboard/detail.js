// The details of one message, whether it is stored or has ended.
import {keepMessage, linkTo} from './address.js';
import {read} from './api.js';
import {$, empty, failure, h, rememberFocus, show} from './dom.js';
import {duration, plural, relative, time} from './format.js';
import {ATTEMPTED, actions, doubt, fate, limits, state} from './messages.js';
import {completeness} from './search.js';

let shown;
let requests = 0;
let refocus;

export function openMessage(id) {
  shown = id;
  keepMessage(id);
  show($('message'), empty('Loading…'));
  if (!$('detail').open) {
    refocus = rememberFocus();
    $('detail').showModal();
  }
  return refreshMessage();
}

export async function refreshMessage() {
  if (!shown) return;
  const request = ++requests;
  const id = shown;
  const content = await read('message', {id}).then(stored, error => error.status === 404 ? ended(id, error) : failure(error));
  if (request === requests && id === shown) show($('message'), content);
}

/** Closes the details if they are of this message. */
export function closeMessage(id) {
  if (id === shown) $('detail').close();
}

$('detail').addEventListener('close', () => {
  if ($('detail').open) return;
  shown = undefined;
  keepMessage(undefined);
  refocus();
});

const when = instant => instant && `${time(instant)} (${relative(instant)})`;

const fields = entries => h('dl', {class: 'fields'}, entries
  .filter(([, value]) => value !== undefined)
  .map(([name, value]) => [h('dt', null, name), h('dd', null, value)]));

const identity = message => [
  ['Id', h('a', {href: linkTo(message.id), title: 'A link to this message'}, h('code', null, message.id))],
  ['Name', message.name], ['Tag', message.tag], ['Destination', message.to], ['Key', message.key], ['Due', when(message.due)],
];

async function ended(id, missing) {
  const answer = await read('history', {id}).catch(error => ({error}));
  if (answer.error) return empty(`${missing.message} ${answer.error.message}`);
  const [ending] = answer.endings;
  if (!ending) return empty(`No message ${id} is stored or has ended. ${completeness(answer)} The deliveries of a series are found by its name or tag.`);
  return fields([
    ['Fate', [fate(ending), ' ', doubt(ending)]], ['Ended', when(ending.at)], ['By', ending.operator], ["Broker's id", ending.brokerId],
    ...identity(ending),
  ]);
}

function stored(message) {
  const hidden = () => h('span', {class: 'muted'}, 'hidden');
  return [
    fields([
      ['State', [state(message), message.state === 'ATTEMPTED' && ` ${ATTEMPTED}`]], ['Reason', message.parkReason], ...identity(message),
      ['Scheduled', when(message.scheduledAt)], ['Event time', when(message.eventTime)],
      ['Expires', message.expiresMs && `${duration(message.expiresMs)} after it is due`],
    ]),
    message.series && [
      h('h3', null, 'Series'),
      fields([
        ['Rule', h('code', null, message.series.rule)], ['Zone', message.series.zone], ['Ends', limits(message.series) || 'never'],
        ['If missed', message.series.ifMissed], ['Spread', message.series.spreadMs ? duration(message.series.spreadMs) : undefined],
        ['Next', message.series.next.map(next => h('div', null, when(next)))],
      ]),
    ],
    message.properties.length > 0 && [
      h('h3', null, 'Properties'),
      fields(message.properties.map(({name, value}) => [name, value ?? hidden()])),
    ],
    h('h3', null, 'Payload ', h('span', {class: 'muted'},
      [plural(message.payloadSize, 'byte'), message.payload?.schema, message.payload?.base64 && 'shown as Base64',
        message.payload?.cut && 'cut short'].filter(Boolean).join(' · '))),
    payload(message.payload),
    h('div', {class: 'buttons'}, actions(message)),
  ];
}

function payload(content) {
  if (!content) return h('p', {class: 'muted'}, 'Hidden. The setting management.endpoint.delay.show-values shows it.');
  return content.delete ? h('p', null, 'None: it deletes its key.') : h('pre', {tabindex: 0}, content.text ?? content.base64);
}
