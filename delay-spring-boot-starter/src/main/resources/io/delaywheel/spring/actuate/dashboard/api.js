// Calls the endpoint. Addresses are relative to the page, so any context path, port and proxy prefix works.

const TIMEOUT_MS = 40_000;

/** What the page knows about the server: its clock, and whether this page may write. */
export const server = {writable: false, offsetMs: 0, now: () => Date.now() + server.offsetMs};

export function read(view, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  return call(`${view}?${new URLSearchParams(given)}`, {headers: {}, signal: AbortSignal.timeout(TIMEOUT_MS)});
}

export async function write(action, body) {
  const {csrf} = await read('access');
  const headers = {'Content-Type': 'application/json', ...csrfHeader(csrf)};
  return call(action, {method: 'POST', headers, body: JSON.stringify(body)});
}

// A reactive application can hand its token over only in Spring Security's cookie.
function csrfHeader(csrf) {
  if (csrf) return {[csrf.header]: csrf.token};
  const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]*)/);
  return cookie ? {'X-XSRF-TOKEN': decodeURIComponent(cookie[1])} : {};
}

async function call(path, options) {
  let response;
  try {
    const headers = {...options.headers, Accept: 'application/json', 'X-Requested-With': 'XMLHttpRequest'};
    response = await fetch(new URL(path, location.origin + location.pathname), {...options, headers, cache: 'no-store'});
  } catch (cause) {
    throw new Error('The application does not answer.', {cause});
  }
  if (response.status === 401 || response.redirected) {
    throw new Error('You are signed out. Reload the page to sign in.');
  }
  const body = await response.json().catch(() => null);
  if (!response.ok || !body) {
    throw new Error(body?.error ?? `The application answered with status ${response.status}.`);
  }
  return body;
}
