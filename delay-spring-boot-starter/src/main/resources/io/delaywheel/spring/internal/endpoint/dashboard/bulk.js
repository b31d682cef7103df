// Bulk work: a job is counted, shown, and then run batch by batch. One that is left half done is listed until it is taken up.
import {read, server, write} from './api.js';
import {$, button, h, show, table} from './dom.js';
import {duration, inFull, number, plural, topic} from './format.js';
import {Question, notify} from './question.js';
import {describe} from './search.js';
import {lengthField, lengthText} from './when.js';

const KINDS = {
  cancel: {verb: 'Cancel', past: 'Cancelled', final: true, effect: 'The pending messages that match are deleted, and no consumer will see them. A series ends only if its id, name or tag was searched.'},
  discard: {verb: 'Discard', past: 'Discarded', final: true, effect: 'Its parked messages are deleted for good.'},
  shift: {
    verb: 'Shift',
    past: 'Shifted',
    effect: 'The pending messages that match keep their ids. Series keep their times, and a message that would land beyond its expiry is skipped.',
    field: () => [lengthField('Move them by', true),
      h('label', null, 'Direction', h('select', {name: 'sign'}, h('option', {value: ''}, 'Later'), h('option', {value: '-'}, 'Earlier')))],
    body: form => ({by: form.get('sign') + lengthText(form)}),
  },
  redirect: {
    verb: 'Redirect',
    past: 'Redirected',
    effect: 'Its messages and series go to another topic, and keep their ids and order. Those that are overdue leave at once, unless they have expired. Later sends are not redirected.',
    field: () => h('label', null, 'New topic', h('input', {name: 'target', required: '', autocomplete: 'off', spellcheck: 'false'})),
    body: form => ({target: form.get('target').trim()}),
  },
};

let unfinished = [];

export const isBulk = action => action.startsWith('bulk-');

const how = ({byMs, target}) => byMs ? ` ${duration(Math.abs(byMs))} ${byMs > 0 ? 'later' : 'earlier'}` : target ? ` to ${target}` : '';

const subjectOf = query => query.to && Object.keys(query).length === 1 ? topic(query.to) : `All that match ${describe(query)}`;

export function askBulk({action, query, job}, refresh) {
  const known = unfinished.find(one => one.job === job);
  if (action === 'bulk-drop') write(action, {job}).catch(error => notify(subjectOf(known.query), error.message, true)).finally(refresh);
  else if (known) new Run(known.kind, known.query, refresh).resume(known);
  else new Run(action.replace('bulk-', ''), JSON.parse(query), refresh).start();
}

/** A redirect cannot be taken back for what has left, so the dialog says what could surprise. */
async function redirectWarnings(from, target) {
  const find = async to => (await read('summary', {filter: to, size: 1_000})).destinations.find(one => one.to === to);
  const [old, next] = [await find(from), await find(target)];
  return [
    old?.paused && !next?.paused && `${topic(from)} is paused, and ${topic(target)} is not. Overdue messages will leave at once.`,
    old?.perSecond && !next?.perSecond && `${topic(from)} has a rate, and ${topic(target)} has none.`,
    !next && `Nothing was ever scheduled for ${target}. Check its spelling, since a broker creates a topic that it does not know.`,
  ].filter(Boolean);
}

class Run {
  #job;
  #isNew = true;
  #running = false;
  #status = h('div', {id: 'progress', role: 'status'});
  #fields = h('fieldset');

  constructor(kind, query, refresh) {
    Object.assign(this, {kind, query, refresh}, KINDS[kind]);
    this.question = new Question(`${this.verb} in bulk?`, subjectOf(query), h('p', null, this.effect), this.#fields, this.#status);
    this.question.onClose = () => this.#leave();
  }

  start() {
    const begin = async form => {
      this.#job = await write(`bulk-${this.kind}`, {...this.query, ...this.body?.(form)});
      this.#fields.disabled = true;
      await this.#count();
    };
    this.#fields.append(...[this.field?.() ?? []].flat());
    this.question.offer('Count');
    this.question.onYes = begin;
    if (!this.field) this.question.attempt(begin);
  }

  resume(job) {
    [this.#job, this.#isNew] = [job, false];
    this.question.offer('Count');
    this.question.attempt(() => this.#count());
  }

  async #count() {
    this.question.onYes = () => this.#count();
    while (!this.#job.counted && this.question.isOpen) {
      show(this.#status, h('p', null, `Counting: ${number(this.#job.selected)} so far.`));
      this.#job = await write('bulk-count', {job: this.#job.job});
    }
    if (!this.question.isOpen) return this.#leave();
    const {selected, changed, skipped, earliestDue, byMs} = this.#job;
    const left = selected - changed - skipped;
    const first = byMs && earliestDue && Date.parse(earliestDue) + byMs;
    const warnings = this.#job.target ? await redirectWarnings(this.query.to, this.#job.target) : [];
    show(this.#status,
      warnings.map(text => h('p', {class: 'refused'}, text)),
      h('p', null, h('strong', null, left ? `${plural(left, 'message')} will be ${this.past.toLowerCase()}${how(this.#job)}.` : 'There is nothing to change.')),
      Boolean(first) && h('p', {class: first <= server.now() && 'refused'},
        first <= server.now() ? `The first lands on ${inFull(first)}. All that land in the past leave at once.` : `The first will leave on ${inFull(first)}.`));
    this.question.offer(`${this.verb} ${plural(left, 'message')}`, this.final);
    this.question.yes.hidden = left === 0;
    this.question.onYes = () => this.#run();
    // A second click, meant for Count, must not start the work.
    this.question.no.focus();
    await new Promise(resolve => setTimeout(resolve, 500));
  }

  /** A step that is repeated changes no message twice, so after a failure the same button goes on. */
  async #run() {
    [this.#isNew, this.#running] = [false, true];
    this.question.no.textContent = 'Stop';
    try {
      while (!this.#job.done && this.question.isOpen) {
        const {selected, changed, skipped} = this.#job;
        show(this.#status, h('progress', {max: selected, value: changed + skipped}), h('p', null, `${number(changed + skipped)} of ${number(selected)}`));
        this.#job = await write('bulk-run', {job: this.#job.job});
      }
    } finally {
      this.#running = false;
      this.question.offer('Go on', this.final);
      this.refresh();
    }
    const {changed, skipped, done} = this.#job;
    this.question.close();
    notify(this.question.subject, `${this.past} ${plural(changed, 'message')}${how(this.#job)}.`
      + (skipped ? ` Skipped ${number(skipped)} that had ended or changed meanwhile.` : '')
      + (done ? '' : ' The rest is under Unfinished bulk work.'), !done);
  }

  #leave() {
    if (this.#job && this.#isNew && !this.#running) {
      this.#isNew = false;
      write('bulk-drop', {job: this.#job.job}).catch(reportError).finally(this.refresh);
    }
  }
}

export async function loadJobs() {
  unfinished = await read('bulk').then(answer => answer.jobs, () => unfinished);
  const row = job => h('tr', {'data-key': job.job},
    h('th', {scope: 'row'}, KINDS[job.kind].verb + how(job)),
    h('td', {class: 'text'}, subjectOf(job.query)),
    h('td', {class: 'text'}, job.operator ?? ''),
    h('td', {class: 'number'}, `${number(job.changed + job.skipped)} of ${job.counted ? '' : '≥ '}${number(job.selected)}`),
    h('td', {class: 'actions'}, server.writable && [button('Go on…', 'bulk-run', {job: job.job}), button('Drop the rest', 'bulk-drop', {job: job.job})]));
  $('jobs-card').hidden = unfinished.length === 0;
  show($('jobs'), table(['Change', 'Messages', 'Started by', '#Done', ''], unfinished.map(row)));
}
