// A list that the endpoint gives in pages.
import {read} from './api.js';
import {$, empty, failure, h, pages, show, table} from './dom.js';
import {SLOW_MS} from './freshness.js';

/** Each call of the endpoint looks at a bounded part of the wheel. This many are tried before the user is asked. */
const CALLS_PER_PAGE = 5;

export class Pager {
  #query = {};
  #cursors = [undefined];
  #page;
  #requests = 0;
  #loading = false;

  /**
   * `field` is the list in an answer. `nothing` says that it is empty, `below` adds to it, and `refused` may stand in for
   * an error. Each gets the first answer or the error, and the query.
   */
  constructor(id, {view, field = 'messages', size, headings, row, nothing, below = () => false, refused = () => false}) {
    Object.assign(this, {id, view, field, size, headings, row, nothing, below, refused});
  }

  /** Forgets what it shows, so that no row stands under a query that it does not belong to. */
  clear(query) {
    this.#query = query;
    this.#cursors = [undefined];
    this.#page = undefined;
    this.#requests++;
    this.#loading = false;
    this.#draw(false);
  }

  start(query) {
    this.clear(query);
    return this.load();
  }

  turn(direction) {
    if (direction === 'next' && this.#page?.next) this.#cursors.push(this.#page.next);
    else if (direction === 'previous' && this.#cursors.length > 1) this.#cursors.pop();
    else return;
    if (this.#page) this.#page.next = undefined;
    return this.load();
  }

  /** As `load`, unless an answer is still awaited. */
  refresh() {
    return this.#loading ? undefined : this.load();
  }

  /** Resolves to the page, or to nothing if a later request has taken its place. */
  async load() {
    const request = ++this.#requests;
    this.#loading = true;
    const slow = setTimeout(() => request === this.#requests && this.#draw(true), SLOW_MS);
    const page = await this.#read().catch(error => ({error}));
    clearTimeout(slow);
    if (request !== this.#requests) return undefined;
    this.#loading = false;
    this.#page = page;
    this.#draw(false);
    return page;
  }

  async #read() {
    const query = this.#query;
    const page = {rows: [], next: this.#cursors.at(-1)};
    for (let call = 0; call === 0 || (call < CALLS_PER_PAGE && page.next && page.rows.length < this.size); call++) {
      const part = await read(this.view, {...query, cursor: page.next, size: this.size - page.rows.length});
      page.first ??= part;
      page.rows.push(...part[this.field]);
      page.next = part.next;
    }
    return page;
  }

  #draw(slow) {
    const page = this.#page;
    const container = $(this.id);
    container.setAttribute('aria-busy', slow || !page);
    container.classList.toggle('waiting', slow && Boolean(page));
    if (!page) show(container, empty(slow ? 'Still waiting for the answer…' : 'Searching…'));
    else if (page.error) show(container, this.refused(page.error) || failure(page.error));
    else show(container, slow && h('p', {class: 'notice', 'data-key': 'slow'}, 'Waiting for an answer. This list is out of date.'), this.#content(page));
  }

  #content({rows, next, first}) {
    const number = this.#cursors.length;
    const nothing = () => next ? empty('Nothing in this part of the wheel. Next searches further.')
      : number > 1 ? empty('There are no more.') : this.nothing(first, this.#query);
    return [
      rows.length ? table(this.headings, rows.map(this.row)) : nothing(),
      h('div', {class: 'foot', 'data-key': 'foot'},
        h('div', {'data-key': 'below'}, this.below(first, this.#query, rows)), pages(this.id, `Page ${number}`, number > 1, Boolean(next))),
    ];
  }
}
