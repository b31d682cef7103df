// Keeps the search and the open message in the page's address, so that a link or a reload shows them again.
import {given, server} from './api.js';

const SEARCH = ['name', 'tag', 'id', 'to', 'from', 'before'];

const current = () => Object.fromEntries(new URLSearchParams(location.search));

export const linkedSearch = () => given(Object.fromEntries(SEARCH.map(name => [name, current()[name]])));

export const linkedMessage = () => current().message;

const address = parameters => location.pathname + `?${new URLSearchParams(given({wheel: server.wheel, ...parameters}))}`.replace(/\?$/, '');

export const linkTo = message => address({message});

export function keepSearch(query) {
  if (address(query) !== address(current())) history.pushState(null, '', address(query));
}

export function keepMessage(message) {
  history.replaceState(null, '', address({...current(), message}));
}
