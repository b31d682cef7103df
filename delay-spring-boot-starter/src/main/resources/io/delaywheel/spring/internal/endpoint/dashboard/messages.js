// The two paged lists of messages, and the details of one.
import {read, server} from './api.js';
import {$, button, empty, failure, h, pill, show, table} from './dom.js';
import {duration, gist, plural, relative, time, topic} from './format.js';

const STATES = {PENDING: ['info', 'Pending'], ATTEMPTED: ['warn', 'Attempted'], PARKED: ['bad', 'Parked']};

/** Each call of the endpoint looks at a bounded part of the wheel. This many are tried before the user is asked. */
const CALLS_PER_PAGE = 5;

class Pager {
  #query = {};
  #cursors = [undefined];
  #next;
  #requests = 0;

  constructor(id, view, size, headings, row, nothing) {
    Object.assign(this, {id, view, size, headings, row, nothing});
  }

  start(query) {
    this.#query = query;
    this.#cursors = [undefined];
    return this.load();
  }

  turn(direction) {
    if (direction === 'next' && this.#next) this.#cursors.push(this.#next);
    else if (direction === 'previous' && this.#cursors.length > 1) this.#cursors.pop();
    this.#next = undefined;
    return this.load();
  }

  async load() {
    const request = ++this.#requests;
    const page = await this.#read().catch(error => ({error}));
    if (request === this.#requests) {
      this.#next = page.next;
      show($(this.id), page.error ? failure(page.error) : this.#draw(page));
    }
  }

  async #read() {
    const page = {messages: [], next: this.#cursors.at(-1)};
    for (let call = 0; call === 0 || (call < CALLS_PER_PAGE && page.next && page.messages.length < this.size); call++) {
      const part = await read(this.view, {...this.#query, cursor: page.next, size: this.size - page.messages.length});
      page.messages.push(...part.messages);
      page.next = part.next;
    }
    return page;
  }

  #draw({messages, next}) {
    const number = this.#cursors.length;
    const turn = (text, direction, possible) => {
      const element = button(text, 'turn', {list: this.id, direction});
      element.setAttribute('aria-disabled', !possible);
      return element;
    };
    const nothing = next ? 'Nothing in this part of the wheel. Next searches further.'
      : number > 1 ? 'There are no more.' : this.nothing(this.#query);
    return [
      messages.length ? h('div', {class: 'scroll'}, table(this.headings, messages.map(this.row))) : empty(nothing),
      (number > 1 || Boolean(next)) && h('div', {class: 'buttons pages', 'data-key': 'pages'},
        h('span', {class: 'muted'}, `Page ${number}`), turn('Previous', 'previous', number > 1), turn('Next', 'next', next)),
    ];
  }
}

const handle = message => message.name ?? message.id;

const opener = message => h('th', {scope: 'row'},
  h('button', {type: 'button', class: message.name ? 'link' : 'link id', 'data-action': 'open', 'data-id': message.id}, handle(message)));

const destination = message => h('td', {title: message.to}, topic(message.to));

const optional = text => h('td', {class: 'text'}, text ?? h('span', {class: 'muted'}, '–'));

function state(message) {
  const {paused, behind} = message.series ?? {};
  if (!message.series) return pill(...STATES[message.state]);
  return pill(...(paused ? ['warn', 'Paused series'] : behind ? ['bad', 'Series behind'] : ['info', 'Series']));
}

function seriesActions({id, name, series: {paused}}) {
  return [
    [paused ? 'Resume' : 'Pause', paused ? 'resume-series' : 'pause-series'], ['Skip next', 'skip-next'], ['Send now', 'send-extra'],
  ].map(([text, action]) => button(text, action, {series: name, subject: name}, name))
    .concat(button('Cancel', 'cancel-series', {id, subject: name}, name));
}

function actions(message) {
  if (message.series) return server.writable && seriesActions(message);
  const data = {id: message.id, subject: handle(message), due: message.due, keyed: message.key !== undefined && 'yes'};
  const offered = {
    PENDING: [['Send now', 'send-now'], ['Reschedule', 'reschedule'], ['Cancel', 'cancel']],
    PARKED: [['Retry', 'retry'], ['Discard', 'discard']],
  }[message.state];
  return server.writable && offered?.map(([text, action]) => button(text, action, data, handle(message)));
}

export const results = new Pager('results', 'messages', 10, ['Name or id', 'Destination', 'Key', 'Tag', 'Due', 'State', ''],
  message => h('tr', {'data-key': message.id},
    opener(message), destination(message), optional(message.key), optional(message.tag),
    h('td', {class: 'whole'}, time(message.due), h('small', null, relative(message.due))),
    h('td', null, state(message)),
    h('td', {class: 'actions'}, actions(message))),
  query => Object.values(query).some(Boolean)
    ? 'No stored message matches. A message that was delivered, cancelled or expired is no longer stored.'
    : 'No message is pending.');

export const parked = new Pager('parked', 'parked', 5, ['Name or id', 'Destination', 'Was due', 'Reason', ''],
  message => h('tr', {'data-key': message.id},
    opener(message), destination(message),
    h('td', {class: 'whole', title: time(message.due)}, relative(message.due)),
    h('td', {class: 'reason', title: message.parkReason}, gist(message.parkReason ?? '')),
    h('td', {class: 'actions'}, actions(message))),
  () => 'Nothing is parked.');

const limits = ({until, times}) => [times && `${plural(times, 'time')} in all`, until && `until ${time(until)}`].filter(Boolean).join(', ');

export const series = new Pager('series', 'series', 5, ['Name', 'Destination', 'Rule', 'Next', 'State', ''],
  message => h('tr', {'data-key': message.id},
    opener(message), destination(message),
    message.series
      ? [h('td', {class: 'text'}, h('code', null, message.series.rule), h('small', null, [message.series.zone, limits(message.series)].filter(Boolean).join(', '))),
        h('td', {class: 'whole'}, `${time(message.due)} (${relative(message.due)})`, message.series.next.slice(1, 3).map(next => h('small', null, time(next))))]
      : h('td', {class: 'reason', colspan: 2}, message.parkReason),
    h('td', null, state(message)),
    h('td', {class: 'actions'}, actions(message))),
  ({behind}) => behind ? 'No series is behind.' : 'There is no series.');

export async function openMessage(id) {
  show($('message'), await read('message', {id}).then(details, failure));
  if (!$('detail').open) $('detail').showModal();
}

function details(message) {
  const when = instant => instant && `${time(instant)} (${relative(instant)})`;
  const fields = entries => h('dl', {class: 'fields'}, entries
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [h('dt', null, name), h('dd', null, value)]));
  const hidden = () => h('span', {class: 'muted'}, 'hidden');
  return [
    fields([
      ['State', state(message)], ['Reason', message.parkReason], ['Id', h('code', null, message.id)],
      ['Name', message.name], ['Tag', message.tag], ['Destination', message.to], ['Key', message.key],
      ['Due', when(message.due)], ['Scheduled', when(message.scheduledAt)], ['Event time', when(message.eventTime)],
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

function payload(shown) {
  if (!shown) return h('p', {class: 'muted'}, 'Hidden. The setting management.endpoint.delay.show-values shows it.');
  return shown.delete ? h('p', null, 'None: it deletes its key.') : h('pre', {tabindex: 0}, shown.text ?? shown.base64);
}
