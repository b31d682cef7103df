// Starts the page, keeps it fresh, and routes its buttons and keys.
import {linkedMessage, linkedSearch} from './address.js';
import {connect, read, server} from './api.js';
import {askBulk, isBulk, loadJobs} from './bulk.js';
import {loadCheckpoints} from './checkpoints.js';
import {drawDestinations, turnPage, wantedPage} from './destinations.js';
import {openMessage, refreshMessage} from './detail.js';
import {$} from './dom.js';
import {answered, asked, failed} from './freshness.js';
import {parked, series} from './messages.js';
import {drawSummary} from './overview.js';
import {aside, history, isShown, refreshSearch, results, search, searchFor} from './search.js';
import {chooseRange, loadTimeline} from './timeline.js';
import {loadWheels, turnWheels} from './wheels.js';
import {ask, isWrite} from './writes.js';

const REFRESH_MS = 5_000;
const TYPING_MS = 300;

/** The timeline reads the most, so it is loaded on every sixth refresh. */
const REFRESHES_PER_TIMELINE = 6;

let connected = false;
let started = false;
let summaries = 0;
let listings = 0;
let typing;

async function loadSummary() {
  const request = ++summaries;
  const page = wantedPage();
  asked();
  try {
    if (!connected) await connect().then(() => server.wheel && void loadWheels());
    $('read-only').hidden = server.writable;
    if (!server.wheel) await loadWheels();
    const sentAt = Date.now();
    const summary = await read('summary', page);
    if (request !== summaries) return;
    // The server reads its clock somewhere within the request, so a slow one says little about the offset.
    if (!started || Date.now() - sentAt < REFRESH_MS) server.offsetMs = Date.parse(summary.now) - Date.now();
    drawSummary(summary);
    drawDestinations(summary, page);
    answered(summary.now);
    connected = true;
  } catch (error) {
    if (request !== summaries) return;
    failed(error);
    connected = false;
  }
}

/** One request at a time, so that the lists take no more than one of the application's connections. */
async function loadLists(withTimeline, afterWrite) {
  listings++;
  try {
    await refreshMessage();
    await (started ? refreshSearch(afterWrite) : showLinked());
    for (const list of [parked, series]) await (afterWrite ? list.load() : list.refresh());
    await loadJobs();
    await loadCheckpoints();
    if (withTimeline) await loadTimeline();
  } finally {
    listings--;
  }
}

async function showLinked() {
  started = true;
  const [query, message] = [linkedSearch(), linkedMessage()];
  if (message) openMessage(message);
  await search(query);
  if (Object.keys(query).length) $('search-title').scrollIntoView();
}

/** A slow list does not hold up the next summary. */
async function refresh(withTimeline = true, afterWrite = true) {
  const wasConnected = connected;
  await loadSummary();
  if (connected && (afterWrite || listings === 0)) loadLists(withTimeline || !wasConnected, afterWrite).catch(reportError);
}

async function keepFresh() {
  await refresh(true, false);
  for (let round = 1; ; round++) {
    await new Promise(resolve => setTimeout(resolve, REFRESH_MS));
    if ($('live').checked && !document.hidden) await refresh(round % REFRESHES_PER_TIMELINE === 0, false);
  }
}

function turn({list, direction}) {
  if (list === 'wheels') return turnWheels(direction);
  if (list !== 'destinations') return ({parked, results, aside, history, series})[list].turn(direction);
  turnPage(direction);
  return loadSummary();
}

const ACTIONS = {
  range: ({range}) => chooseRange(range),
  search: ({query}) => searchFor(JSON.parse(query)),
  open: ({id}) => openMessage(id),
  turn,
};

const afterWrite = () => void refresh();

document.addEventListener('click', event => {
  const target = event.target.closest('[data-action]')?.dataset;
  if (!target) return;
  if (isWrite(target.action)) ask({...target}, afterWrite);
  else if (isBulk(target.action)) askBulk({...target}, afterWrite);
  else ACTIONS[target.action](target);
});

document.addEventListener('keydown', event => {
  if (event.key === '/' && !event.target.closest('input, dialog')) {
    event.preventDefault();
    $('search').elements.namedItem('name').focus();
  }
});

window.addEventListener('popstate', () => started && !isShown(linkedSearch()) && search(linkedSearch()));
document.addEventListener('visibilitychange', () => !document.hidden && $('live').checked && refresh(false, false));
$('behind').addEventListener('change', ({target}) => series.start({behind: target.checked}));
$('filter').addEventListener('input', () => {
  clearTimeout(typing);
  turnPage('first');
  typing = setTimeout(loadSummary, TYPING_MS);
});

$('wheel-filter').addEventListener('input', () => turnWheels('first'));

// On a timer of its own, since the shown wheel's database may be the one that hangs.
setInterval(() => $('live').checked && !document.hidden && loadWheels(), REFRESH_MS);

keepFresh();
