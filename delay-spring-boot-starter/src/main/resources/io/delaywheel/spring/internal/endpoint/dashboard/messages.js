// How stored and ended messages are shown in lists, and the lists of parked messages and of series.
import {server} from './api.js';
import {button, dash, empty, h, pill} from './dom.js';
import {gist, plural, relative, time, topic} from './format.js';
import {Pager} from './pager.js';

const STATES = {PENDING: ['info', 'Pending'], ATTEMPTED: ['warn', 'Attempted'], PARKED: ['bad', 'Parked']};
const FATES = {
  DELIVERED: ['good', 'Delivered'], CANCELLED: ['', 'Cancelled'], REPLACED: ['', 'Replaced'], EXPIRED: ['warn', 'Expired'],
  DISCARDED: ['bad', 'Discarded'],
};

export const ATTEMPTED = 'It was handed to the broker, which has not confirmed it yet. It is sent again until that happens, '
  + 'and cannot be cancelled or moved, since a consumer may have it already.';

const handle = message => message.name ?? message.id;

const opener = message => h('th', {scope: 'row'},
  h('button', {type: 'button', class: message.name ? 'link' : 'link id', 'data-action': 'open', 'data-id': message.id}, handle(message)));

const destination = message => h('td', {class: 'text', title: message.to}, topic(message.to));

const optional = text => h('td', {class: 'text'}, text ?? dash());

const timeCell = instant => h('td', {class: 'whole'}, h('span', null, time(instant), h('small', null, relative(instant))));

export function state(message) {
  const {paused, behind} = message.series ?? {};
  if (!message.series) return pill(...STATES[message.state]);
  return pill(...(paused ? ['warn', 'Paused series'] : behind ? ['bad', 'Series behind'] : ['info', 'Series']));
}

export const fate = ending => pill(...FATES[ending.fate]);

/** What an earlier attempt means for those who ask whether it went out. */
export const doubt = ({attempted, fate: how}) => attempted ? how === 'DELIVERED' ? 'It may have arrived twice.' : 'An earlier attempt may have arrived.' : undefined;

function seriesActions({id, name, series: {paused}}) {
  return [
    [paused ? 'Resume' : 'Pause', paused ? 'resume-series' : 'pause-series'], ['Skip next', 'skip-next'], ['Send now', 'send-extra'],
  ].map(([text, action]) => button(text, action, {series: name, subject: name}, name))
    .concat(button('Cancel', 'cancel-series', {id, subject: name}, name));
}

export function actions(message) {
  if (message.series) return server.writable && seriesActions(message);
  const data = {id: message.id, subject: handle(message), due: message.due, keyed: message.key !== undefined && 'yes'};
  const offered = {
    PENDING: [['Send now', 'send-now'], ['Reschedule', 'reschedule'], ['Cancel', 'cancel']],
    PARKED: [['Retry', 'retry'], ['Discard', 'discard']],
  }[message.state];
  return server.writable && offered?.map(([text, action]) => button(text, action, {...data, key: action}, handle(message)));
}

const actionsCell = message => h('td', {class: 'actions'}, actions(message));

export const STORED = {
  headings: ['Name or id', 'Destination', 'Key', 'Tag', 'Due', 'State', ''],
  row: message => h('tr', {'data-key': message.id},
    opener(message), destination(message), optional(message.key), optional(message.tag), timeCell(message.due),
    h('td', null, state(message)), actionsCell(message)),
};

export const ENDED = {
  headings: ['Name or id', 'Destination', 'Tag', 'Was due', 'Fate', 'Ended', 'Details'],
  row: ending => h('tr', {'data-key': ending.id + ending.at},
    opener(ending), destination(ending), optional(ending.tag), h('td', {class: 'whole'}, time(ending.due)),
    h('td', null, fate(ending)), timeCell(ending.at),
    optional([ending.operator && `By ${ending.operator}.`, ending.brokerId && `Broker's id ${ending.brokerId}.`, doubt(ending)].filter(Boolean).join(' ') || undefined)),
};

export const PARKED = {
  view: 'parked',
  size: 5,
  headings: ['Name or id', 'Destination', 'Was due', 'Reason', ''],
  row: message => h('tr', {'data-key': message.id},
    opener(message), destination(message),
    h('td', {class: 'whole', title: time(message.due)}, relative(message.due)),
    h('td', {class: 'reason', title: message.parkReason}, gist(message.parkReason ?? '')),
    actionsCell(message)),
  nothing: () => empty('Nothing is parked.'),
};

export const parked = new Pager('parked', PARKED);

export const limits = ({until, times}) => [times && `${plural(times, 'time')} in all`, until && `until ${time(until)}`].filter(Boolean).join(', ');

export const series = new Pager('series', {
  view: 'series',
  size: 5,
  headings: ['Name', 'Destination', 'Rule', 'Next', 'State', ''],
  row: message => h('tr', {'data-key': message.id},
    opener(message), destination(message),
    message.series
      ? [h('td', {class: 'text'}, h('span', null, h('code', null, message.series.rule), h('small', null, [message.series.zone, limits(message.series)].filter(Boolean).join(', ')))),
        h('td', null, h('span', null, `${time(message.due)} (${relative(message.due)})`, message.series.next.slice(1, 3).map(next => h('small', null, time(next)))))]
      : h('td', {class: 'reason', colspan: 2}, message.parkReason),
    h('td', null, state(message)), actionsCell(message)),
  nothing: (answer, {behind}) => empty(behind ? 'No series is behind.' : 'There is no series.'),
});
