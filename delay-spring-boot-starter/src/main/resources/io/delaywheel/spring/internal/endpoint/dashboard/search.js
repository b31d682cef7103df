// The search: its form, the stored messages that match, a destination's parked ones, and history.
import {keepSearch} from './address.js';
import {given, server} from './api.js';
import {$, button, empty, h, show} from './dom.js';
import {fieldTime, time, topic} from './format.js';
import {ATTEMPTED, ENDED, PARKED, STORED} from './messages.js';
import {Pager} from './pager.js';
import {loadBreakdown} from './timeline.js';

const form = $('search');
let query = {};

const isSelective = ({id, name, tag}) => Boolean(id || name || tag);

const shortTime = instant => time(instant).replace(/:00$/, '');

/** A search in words, such as: the tag 'a', the destination b. */
export const describe = ({id, name, tag, to, from, before}) => [
  id && `the id ${id}`, name && `the name '${name}'`, tag && `the tag '${tag}'`, to && `the destination ${topic(to)}`,
  from && `due from ${shortTime(from)}`, before && `due before ${shortTime(before)}`,
].filter(Boolean).join(', ') || 'any search';

const hint = ({text, query: better}) => h('p', {class: 'notice'}, text, ' ', better && button('Show them', 'search', {query: JSON.stringify(better)}));

export const results = new Pager('results', {
  view: 'messages',
  size: 10,
  ...STORED,
  nothing: (answer, asked) => empty(Object.keys(asked).length ? `No stored message matches ${describe(asked)}.` : 'No message is pending.'),
  below: ({hints = []}, asked, rows) => [
    rows.length === 0 && hints.map(hint),
    rows.some(one => one.state === 'ATTEMPTED') && h('p', {class: 'note'}, h('strong', null, 'Attempted: '), ATTEMPTED),
    server.writable && rows.length > 0 && Object.keys(asked).length > 0 && h('div', {class: 'buttons bulk', 'data-key': 'bulk'},
      button('Shift all matches…', 'bulk-shift', {query: JSON.stringify(asked)}),
      button('Cancel all matches…', 'bulk-cancel', {query: JSON.stringify(asked)})),
  ],
});

export const aside = new Pager('aside', PARKED);

export const history = new Pager('history', {
  view: 'history',
  field: 'endings',
  size: 10,
  ...ENDED,
  nothing: (answer, asked) => empty(`No ended message matches ${describe(asked)}.`),
  below: answer => h('p', {class: 'note'}, completeness(answer)),
  refused: error => error.status === 409 && empty(`Whether a message has ended, or never existed, cannot be told. ${error.message}`),
});

export function completeness({completeSince, limitedTo}) {
  const since = completeSince ? `History is complete since ${time(completeSince)}, except for what cancelTag has erased.`
    : 'History has gaps, because an instance that writes none delivers too.';
  return since + (limitedTo.length ? ` It covers only ${limitedTo.slice(0, 20).map(topic).join(', ')}${limitedTo.length > 20 ? ' and more' : ''}.` : '');
}

export const isShown = wanted => Object.keys({...wanted, ...query}).every(name => wanted[name] === query[name]);

/** Fills the form, and shows what matches. */
export async function search(wanted) {
  query = given(wanted);
  const asked = query;
  const shown = {...query, to: query.to && topic(query.to), from: field(query.from), before: field(query.before)};
  form.querySelectorAll('input').forEach(input => input.value = shown[input.name] ?? '');
  form.classList.remove('edited');
  show($('period'));
  $('aside-part').hidden = true;
  $('history-part').hidden = !isSelective(query);
  aside.clear({to: query.to});
  history.clear(query);
  const page = await results.start(query);
  if (asked !== query) return;
  const space = page?.first?.hints?.find(one => one.kind === 'space');
  if (space) return search(space.query);
  await loadTheRest();
  if (asked === query && query.from && query.before && !query.to && !isSelective(query)) {
    await loadBreakdown($('period'), 'In this period', query.from, query.before, () => asked === query);
  }
}

const field = instant => instant && !Number.isNaN(Date.parse(instant)) ? fieldTime(instant) : undefined;

async function loadTheRest() {
  if (isSelective(query)) {
    await history.refresh();
  } else if (query.to) {
    const page = await aside.refresh();
    if (page) $('aside-part').hidden = !page.rows?.length && !page.next && $('aside-part').hidden;
  }
}

/** After a write, an answer that is on its way may be from before it. */
export async function refreshSearch(afterWrite) {
  await (afterWrite ? results.load() : results.refresh());
  await loadTheRest();
}

/** Searches from elsewhere on the page. */
export function searchFor(wanted) {
  keepSearch(given(wanted));
  $('search-title').focus();
  return search(wanted).then(() => $('search-title').scrollIntoView());
}

form.addEventListener('submit', event => {
  event.preventDefault();
  const typed = Object.fromEntries(new FormData(form));
  const instant = value => value && new Date(value).toISOString();
  const label = value => value.trim() && value;
  const wanted = given({
    name: label(typed.name), tag: label(typed.tag), id: typed.id.trim(), to: typed.to.trim(), from: instant(typed.from), before: instant(typed.before),
  });
  keepSearch(wanted);
  search(wanted);
});

// While the form says something else than the results, "all matches" could mean either.
form.addEventListener('input', () => form.classList.add('edited'));

form.addEventListener('reset', () => {
  keepSearch({});
  search({});
});
