// Asks before each write, carries it out, and tells what came of it.
import {write} from './api.js';
import {$, h} from './dom.js';
import {fieldTime, plural, time, topic} from './format.js';

const TOAST_MS = 6_000;

const WRITES = {
  cancel: {verb: 'Cancel message', final: true, effect: 'It is deleted, and no consumer will see it.', done: () => 'Cancelled.'},
  'send-now': {verb: 'Send now', effect: 'It becomes due at once and keeps its id.', done: () => 'It is due now.'},
  reschedule: {
    verb: 'Reschedule',
    effect: 'It keeps its id.',
    field: ({due}) => h('label', null, 'New due time ',
      h('input', {name: 'at', type: 'datetime-local', required: '', value: fieldTime(due)})),
    body: form => ({at: new Date(form.get('at')).toISOString()}),
    done: () => 'Rescheduled.',
  },
  retry: {
    verb: 'Retry',
    effect: 'What is parked is sent again. If the cause is still there, it is parked again.',
    field: ({keyed, to}) => Boolean(keyed || to) && h('label', {class: 'check'},
      h('input', {name: 'outOfOrder', type: 'checkbox', required: keyed && ''}),
      `Send ${to ? 'messages with a key too' : 'it'}, although newer messages of the same key may have arrived.`),
    body: form => ({outOfOrder: String(form.has('outOfOrder'))}),
    done: ({changed, skippedKeyed}) =>
      `Retried ${plural(changed, 'message')}.` + (skippedKeyed ? ` Left parked for having a key: ${skippedKeyed}.` : ''),
  },
  discard: {verb: 'Discard', final: true, effect: 'It is deleted for good.', done: () => 'Discarded.'},
  pause: {verb: 'Pause', effect: 'No instance sends to it until it is resumed. Its messages stay stored.', done: () => 'Paused.'},
  resume: {verb: 'Resume', effect: 'Its overdue messages leave at once, or at its rate.', done: () => 'Resumed.'},
  'pause-series': {verb: 'Pause series', request: 'pause', effect: 'It sends nothing until it is resumed.', done: () => 'Paused.'},
  'resume-series': {verb: 'Resume series', request: 'resume', effect: 'It may send for times that it has missed.', done: ({due}) => `Resumed. ${next(due)}`},
  'skip-next': {verb: 'Skip next', final: true, effect: 'Its next occurrence is never sent.', done: ({due}) => `Skipped. ${next(due)}`},
  'send-extra': {verb: 'Send now', request: 'send-now', effect: 'One more message leaves at once. Its times stay as they are.', done: () => 'One more is due now.'},
  'cancel-series': {verb: 'Cancel series', request: 'cancel', final: true, effect: 'It ends for good.', done: () => 'Cancelled.'},
};

const next = due => due ? `Next: ${time(due)}.` : 'It has ended.';

let toastTimer;

export const isWrite = action => Object.hasOwn(WRITES, action);

/** Opens the question. After a write that succeeded, it calls `refresh`. */
export function ask(target, refresh) {
  const {action, id, to, series, subject} = target;
  const {verb, request = action, final, effect, field, body, done} = WRITES[action];
  const form = $('confirm').querySelector('form');
  $('confirm-title').textContent = `${verb}?`;
  $('confirm-yes').textContent = verb;
  $('confirm-yes').className = final ? 'danger' : 'primary';
  $('question').replaceChildren(
    h('div', null, h('p', {class: 'subject'}, subject ?? topic(to)), h('p', null, effect), field?.(target)));
  $('refusal').hidden = true;
  form.onsubmit = async event => {
    event.preventDefault();
    $('confirm-yes').disabled = true;
    try {
      const result = await write(request, {id, to, series, ...body?.(new FormData(form))});
      $('confirm').close();
      $('detail').close();
      toast(done(result));
      refresh();
    } catch (error) {
      $('refusal').textContent = error.message;
      $('refusal').hidden = false;
    } finally {
      $('confirm-yes').disabled = false;
    }
  };
  $('confirm').showModal();
}

function toast(text) {
  $('toast').textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $('toast').textContent = '', TOAST_MS);
}

$('confirm-no').addEventListener('click', () => $('confirm').close());
