// Builds the page from nodes. Text only ever becomes a text node or an attribute's value, never markup.

export const $ = id => document.getElementById(id);

/** An element. Children and attributes that are false, null or undefined are left out. */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (isPresent(value)) set(element, name, value);
  }
  element.append(...children.flat(Infinity).filter(isPresent));
  return element;
}

/** Gives a container new content. Nodes that are still the same stay, and with them the focus and the selection. */
export function show(container, ...children) {
  const refocus = container.contains(document.activeElement) && rememberFocus();
  patchChildren(container, h('div', null, children));
  if (refocus && !container.contains(document.activeElement)) refocus();
}

/** Returns a way back to what has the focus. If that is gone, it leads to the row in its place or else to the heading. */
export function rememberFocus() {
  const element = document.activeElement;
  const part = element.closest('section, dialog');
  const list = element.closest('.list');
  const row = element.closest('tr')?.sectionRowIndex;
  return () => {
    const rows = [...list?.querySelectorAll('tbody tr') ?? []];
    const candidates = [element, (rows[row] ?? rows.at(-1))?.querySelector('button'), part?.querySelector('h2'), $('destinations-title')];
    candidates.find(one => one?.isConnected && one.getClientRects().length > 0)?.focus({preventScroll: true});
  };
}

/** A heading that starts with # is over numbers. Each cell gets its heading as a label, which a narrow screen shows. */
export function table(headings, rows) {
  const label = heading => heading.replace(/^#/, '');
  const cell = heading => h('th', {scope: 'col', class: heading.startsWith('#') && 'number'}, label(heading) || h('span', {class: 'unseen'}, 'Actions'));
  for (const row of rows) {
    let column = 0;
    for (const one of row.cells) {
      one.dataset.label = label(headings[column]);
      column += one.colSpan;
    }
  }
  return h('table', {'data-key': 'table'}, h('thead', null, h('tr', null, headings.map(cell))), h('tbody', null, rows));
}

/** The buttons that turn the pages of a list. */
export function pages(list, text, hasPrevious, hasNext) {
  const turn = (label, direction, possible) => {
    const element = button(label, 'turn', {list, direction});
    element.setAttribute('aria-disabled', !possible);
    return element;
  };
  return (hasPrevious || hasNext) && h('div', {class: 'buttons pages', 'data-key': 'pages'},
    h('span', {class: 'muted'}, text), turn('Previous', 'previous', hasPrevious), turn('Next', 'next', hasNext));
}

export const dash = () => h('span', {class: 'muted dash'}, '–');

export const empty = text => h('p', {class: 'empty'}, text);

export const failure = error => h('p', {class: 'error', role: 'alert'}, error.message);

export const pill = (tone, text) => h('span', {class: `pill ${tone}`}, text);

/** A button that main.js routes by its action. Its label names the subject for screen readers. */
export function button(text, action, data, subject) {
  const attributes = Object.fromEntries(Object.entries(data).map(([name, value]) => [`data-${name}`, value]));
  return h('button', {type: 'button', 'data-action': action, 'aria-label': subject && `${text}: ${subject}`, ...attributes}, text);
}

const isPresent = value => value !== false && value !== null && value !== undefined;

// The page's content security policy allows styles through the object model only.
function set(element, name, value) {
  if (name === 'style') element.style.cssText = value;
  else element.setAttribute(name, value);
}

function patchChildren(current, wanted) {
  const children = [...wanted.childNodes];
  const keys = new Set(children.map(keyOf));
  [...current.childNodes].filter(old => keyOf(old) && !keys.has(keyOf(old))).forEach(old => old.remove());
  children.forEach((child, index) => {
    const there = current.childNodes[index];
    const old = keyOf(child) ? [...current.childNodes].slice(index).find(node => keyOf(node) === keyOf(child)) : there;
    if (old?.nodeName !== child.nodeName || keyOf(old) !== keyOf(child)) {
      current.insertBefore(child, there ?? null);
      return;
    }
    if (old !== there) current.insertBefore(old, there);
    patch(old, child);
  });
  while (current.childNodes.length > children.length) current.lastChild.remove();
}

const keyOf = node => node.dataset?.key;

function patch(current, wanted) {
  if (current.nodeType === Node.TEXT_NODE) {
    if (current.data !== wanted.data) current.data = wanted.data;
    return;
  }
  current.getAttributeNames().filter(name => !wanted.hasAttribute(name)).forEach(name => current.removeAttribute(name));
  for (const {name, value} of wanted.attributes) {
    if (current.getAttribute(name) !== value) set(current, name, value);
  }
  patchChildren(current, wanted);
}
