// Asks before each write on one message, series or destination, carries it out, and tells what came of it.
import {write} from './api.js';
import {closeMessage} from './detail.js';
import {button, h} from './dom.js';
import {inFull, number, plural, time, topic} from './format.js';
import {Question, notify} from './question.js';
import {dueBody, dueFields} from './when.js';

const WRITES = {
  cancel: {verb: 'Cancel message', final: true, effect: 'It is deleted, and no consumer will see it.', done: () => 'Cancelled.'},
  'send-now': {verb: 'Send now', effect: 'It becomes due at once and keeps its id.', done: () => 'It is due now.'},
  reschedule: {
    verb: 'Reschedule',
    effect: 'It keeps its id.',
    field: ({id, subject, due}) => dueFields(due, button('Send now…', 'send-now', {id, subject})),
    body: dueBody,
    done: ({due}) => due ? `Rescheduled to ${inFull(due)}.` : 'Rescheduled, and it has left already.',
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
  rate: {
    verb: 'Set rate',
    request: form => form.get('perSecond') ? 'limit-rate' : 'remove-rate-limit',
    effect: 'It holds for all instances together. Leave the field empty for no limit.',
    field: ({rate}) => h('label', null, 'Messages a second', h('input', {name: 'perSecond', type: 'number', min: 0, step: 'any', value: rate})),
    body: form => ({perSecond: form.get('perSecond')}),
    done: ({perSecond}) => perSecond ? `Limited to ${perSecond < 1 ? perSecond : number(perSecond)} a second.` : 'It has no limit.',
  },
  'reset-checkpoint': {verb: 'Reset checkpoint', final: true, effect: 'Its listener gets every live key again.', done: () => 'Reset.'},
  'pause-series': {verb: 'Pause series', request: () => 'pause', effect: 'It sends nothing until it is resumed.', done: () => 'Paused.'},
  'resume-series': {verb: 'Resume series', request: () => 'resume', effect: 'It may send for times that it has missed.', done: ({due}) => `Resumed. ${next(due)}`},
  'skip-next': {verb: 'Skip next', final: true, effect: 'Its next occurrence is never sent.', done: ({due}) => `Skipped. ${next(due)}`},
  'send-extra': {verb: 'Send now', request: () => 'send-now', effect: 'One more message leaves at once. Its times stay as they are.', done: () => 'One more is due now.'},
  'cancel-series': {verb: 'Cancel series', request: () => 'cancel', final: true, effect: 'It ends for good.', done: () => 'Cancelled.'},
};

const next = due => due ? `Next: ${time(due)}.` : 'It has ended.';

let latest;

export const isWrite = action => Object.hasOwn(WRITES, action);

/** Opens the question. After the write, whatever came of it, it calls `refresh`. */
export function ask(target, refresh) {
  const {action, id, to, series, name, subject = topic(to)} = target;
  const {verb, request = () => action, final, effect, field, body, done} = WRITES[action];
  latest?.close();
  const question = new Question(`${verb}?`, subject, h('p', null, effect), field?.(target));
  latest = question;
  question.offer(verb, final);
  question.onYes = async form => {
    const result = await write(request(form), {id, to, series, name, ...body?.(form)}).finally(refresh);
    const wasOpen = question.isOpen;
    question.close();
    if (wasOpen) closeMessage(id);
    notify(subject, done(result));
  };
}
