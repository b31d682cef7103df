// The fields for a time and for a length of time.
import {server} from './api.js';
import {h} from './dom.js';
import {fieldTime, inFull, zone} from './format.js';

const UNITS = {minutes: 60_000, hours: 3_600_000, days: 86_400_000, seconds: 1_000};
const LENGTH_FAULT = 'Give a number above zero, such as 90 or 1.5, or one with a unit, such as 2h or 9 days.';

/** The number that was typed, and the unit if that was typed too. A number field would drop the letters of 2h. */
function typed(text) {
  const [, amount, letters] = text.trim().toLowerCase().match(/^(\d+(?:\.\d+)?)\s*([a-z]*)$/) ?? [];
  const unit = letters ? Object.keys(UNITS).find(name => name.startsWith(letters)) : undefined;
  return {amount: letters && !unit ? NaN : Number(amount), unit};
}

export function lengthField(label, required) {
  const amount = h('input', {name: 'amount', autocomplete: 'off', required: required && ''});
  const unit = h('select', {name: 'unit', 'aria-label': 'Unit'}, Object.keys(UNITS).map(name => h('option', null, name)));
  amount.addEventListener('input', () => unit.value = typed(amount.value).unit ?? unit.value);
  unit.addEventListener('input', () => typed(amount.value).unit && (amount.value = typed(amount.value).amount));
  return h('div', {class: 'length', role: 'group', 'aria-label': label}, h('label', null, label, amount), unit);
}

const lengthMs = form => Math.round(typed(form.get('amount')).amount * UNITS[form.get('unit')]);

/** The length as the endpoint takes it. */
export function lengthText(form) {
  if (!(lengthMs(form) > 0)) throw new Error(LENGTH_FAULT);
  return `${lengthMs(form)}ms`;
}

/** A new due time, as a date or a delay. Typing in one empties the other, and a line below says what was understood. */
export function dueFields(due, sendNow) {
  const at = h('input', {name: 'at', type: 'datetime-local', max: '9999-12-31T23:59', value: fieldTime(due)});
  const delay = lengthField('Or after a delay of', false);
  const understood = h('output', {id: 'understood'});
  const fields = h('div', null, h('label', null, `New due time, in ${zone}`, at), delay, h('p', null, understood, ' ', sendNow));
  const explain = () => {
    const form = new Map([...fields.querySelectorAll('[name]')].map(one => [one.name, one.value]));
    const {instant, fault, past} = dueOf(form);
    understood.textContent = fault ?? `It will leave on ${inFull(instant)}.`;
    understood.className = fault ? 'refused' : '';
    sendNow.hidden = !past;
  };
  fields.addEventListener('input', ({target}) => {
    if (target === at) delay.querySelector('input').value = '';
    else if (target.name === 'amount') at.value = '';
    explain();
  });
  explain();
  return fields;
}

function dueOf(form) {
  const delayMs = lengthMs(form);
  if (form.get('amount').trim() && !(delayMs > 0)) return {fault: LENGTH_FAULT};
  const instant = delayMs > 0 ? server.now() + delayMs : Date.parse(form.get('at'));
  if (Number.isNaN(new Date(instant).getTime())) return {fault: 'Give a whole date and time, or a delay.'};
  if (new Date(instant).getFullYear() < 1_000) return {fault: 'That is in the past. Write the year with four digits.'};
  if (instant <= server.now()) return {past: true, fault: `That is in the past: ${inFull(instant)}. To send it at once, use Send now.`};
  return {instant, delayMs};
}

/** The body of a reschedule. It throws for a past time, which the endpoint would send at once. */
export function dueBody(form) {
  const {instant, delayMs, fault} = dueOf(form);
  if (fault) throw new Error(`Nothing was changed. ${fault}`);
  return delayMs > 0 ? {delay: `${delayMs}ms`} : {at: new Date(instant).toISOString()};
}
