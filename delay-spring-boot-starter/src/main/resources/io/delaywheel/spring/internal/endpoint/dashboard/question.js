// The dialog that asks before a write. Each write has one of its own, so a late answer cannot land in another's.
import {server} from './api.js';
import {$, h, rememberFocus} from './dom.js';

const TOAST_MS = 10_000;

export class Question {
  #refocus = rememberFocus();
  #refusal = h('p', {id: 'refusal', class: 'error', role: 'alert', hidden: ''});
  #wait = h('p', {class: 'muted', role: 'status'});
  #dialog;

  yes = h('button', {id: 'confirm-yes'});
  no = h('button', {id: 'confirm-no', type: 'button', autofocus: ''}, 'Back');
  onYes = async () => {};
  onClose = () => {};

  constructor(title, subject, ...content) {
    this.subject = subject;
    this.form = h('form', null,
      h('h2', {id: 'confirm-title', tabindex: -1}, title), h('p', {class: 'subject'}, subject, server.wheel && ` in the wheel ${server.wheel}`), content,
      this.#wait, this.#refusal, h('div', {class: 'buttons'}, this.no, this.yes));
    this.#dialog = h('dialog', {id: 'confirm', 'aria-labelledby': 'confirm-title'}, this.form);
    this.form.addEventListener('submit', event => {
      event.preventDefault();
      if (this.yes.getAttribute('aria-disabled') !== 'true') this.attempt(() => this.onYes(new FormData(this.form)));
    });
    this.no.addEventListener('click', () => this.close());
    this.#dialog.addEventListener('close', () => this.close());
    document.body.append(this.#dialog);
    this.#dialog.showModal();
  }

  get isOpen() {
    return this.#dialog.isConnected;
  }

  offer(verb, final) {
    this.yes.textContent = verb;
    this.yes.className = final ? 'danger' : 'primary';
  }

  /** Runs work, and shows its failure here or, if the user has left, in a notice that stays. */
  async attempt(work) {
    this.yes.setAttribute('aria-disabled', true);
    this.#refusal.hidden = true;
    const slow = setTimeout(() => this.#wait.textContent = 'Waiting for the answer. What was asked for goes on if you go back.', 1_000);
    try {
      await work();
    } catch (error) {
      this.#refusal.textContent = error.message;
      this.#refusal.hidden = false;
      if (!this.isOpen) notify(this.subject, error.message, true);
    } finally {
      clearTimeout(slow);
      this.#wait.textContent = '';
      this.yes.removeAttribute('aria-disabled');
    }
  }

  close() {
    if (!this.isOpen) return;
    this.#dialog.close();
    this.#dialog.remove();
    this.#refocus();
    this.onClose();
  }
}

/** Tells what came of a write, and on what. A failure stays until it is dismissed. */
export function notify(subject, text, failed = false) {
  const dismiss = h('button', {type: 'button'}, 'Dismiss');
  const notice = h('p', {class: failed && 'failed'}, h('span', null, h('strong', null, subject), `: ${text}`), failed && dismiss);
  dismiss.addEventListener('click', () => notice.remove());
  $('toast').append(notice);
  if (!failed) setTimeout(() => notice.remove(), TOAST_MS);
}
