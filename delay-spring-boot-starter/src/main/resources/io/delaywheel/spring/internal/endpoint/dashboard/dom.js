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
  patchChildren(container, h('div', null, children));
}

export function table(headings, rows) {
  const cell = heading => heading.startsWith('#')
    ? h('th', {scope: 'col', class: 'number'}, heading.slice(1))
    : h('th', {scope: 'col'}, heading || h('span', {class: 'unseen'}, 'Actions'));
  return h('table', null, h('thead', null, h('tr', null, headings.map(cell))), h('tbody', null, rows));
}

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
