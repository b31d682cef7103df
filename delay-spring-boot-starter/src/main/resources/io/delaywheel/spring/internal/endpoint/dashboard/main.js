// Starts the page, keeps it fresh, and routes its buttons and keys.
import {read, server} from './api.js';
import {$} from './dom.js';
import {fieldTime, topicField, zonedClock} from './format.js';
import {openMessage, parked, results, series} from './messages.js';
import {drawSummary} from './overview.js';
import {chooseRange, loadTimeline} from './timeline.js';
import {ask, isWrite} from './writes.js';

const REFRESH_MS = 5_000;

/** The timeline reads the most, so it is loaded on every sixth refresh. */
const REFRESHES_PER_TIMELINE = 6;

const form = $('search');
let connected = false;

async function loadSummary() {
  try {
    if (!connected) {
      // In a frame, another page could lead the user's clicks onto the buttons.
      server.writable = (await read('access')).writable && window.top === window.self;
      $('read-only').hidden = server.writable;
    }
    const summary = await read('summary');
    server.offsetMs = Date.parse(summary.now) - Date.now();
    drawSummary(summary);
    $('updated').textContent = `Updated ${zonedClock(summary.now)}`;
    connected = true;
  } catch (error) {
    $('failure').textContent = error.message + ($('updated').textContent ? ' What is shown below is out of date.' : '');
    document.title = 'No answer · Delaywheel';
    connected = false;
  }
  $('failure').hidden = connected;
  document.body.classList.toggle('stale', !connected);
}

/** One request at a time, so that the page takes no more than one of the application's connections. */
async function refresh(everything = true) {
  const wasConnected = connected;
  await loadSummary();
  if (!connected) return;
  await parked.load();
  await series.load();
  if (everything || !wasConnected) {
    await results.load();
    await loadTimeline();
  }
}

async function keepFresh() {
  await refresh().catch(reportError);
  for (let round = 1; ; round++) {
    await new Promise(resolve => setTimeout(resolve, REFRESH_MS));
    if ($('live').checked && !document.hidden) {
      await refresh(false).catch(reportError);
      if (connected && round % REFRESHES_PER_TIMELINE === 0) await loadTimeline();
    }
  }
}

function search() {
  const query = Object.fromEntries(new FormData(form));
  const instant = value => value && new Date(value).toISOString();
  return results.start({...query, id: query.id.trim(), to: query.to.trim(), from: instant(query.from), before: instant(query.before)});
}

function searchFor(values) {
  form.querySelectorAll('input').forEach(field => field.value = values[field.name] ?? '');
  $('search-title').focus();
  return search().then(() => $('search-title').scrollIntoView());
}

const ACTIONS = {
  range: ({range}) => chooseRange(range),
  period: ({from, before}) => searchFor({from: fieldTime(Number(from)), before: fieldTime(Number(before))}),
  list: ({to}) => searchFor({to: topicField(to)}),
  open: ({id}) => openMessage(id),
  turn: ({list, direction}) => ({parked, results, series})[list].turn(direction),
};

document.addEventListener('click', event => {
  const target = event.target.closest('[data-action]')?.dataset;
  if (!target) return;
  if (isWrite(target.action)) ask({...target}, refresh);
  else ACTIONS[target.action](target);
});

document.addEventListener('keydown', event => {
  if (event.key === '/' && !event.target.closest('input, dialog')) {
    event.preventDefault();
    form.elements.namedItem('name').focus();
  }
});

form.addEventListener('submit', event => {
  event.preventDefault();
  search();
});
form.addEventListener('reset', () => results.start({}));
$('behind').addEventListener('change', ({target}) => series.start({behind: target.checked}));

keepFresh();
