// Calls the endpoint. Addresses are relative to the page, so any context path, port and proxy prefix works.

const TIMEOUT_MS = 40_000;

/** What the page knows about the server: its clock, and whether this page may write. */
export const server = {writable: false, offsetMs: 0, now: () => Date.now() + server.offsetMs};

export function read(view, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  return call(`${view}?${new URLSearchParams(given)}`, {headers: {}, signal: AbortSignal.timeout(TIMEOUT_MS)});
}

/**
 * Spring Security wants the token that the endpoint hands out or, when it is set up for single-page applications, the
 * one in its cookie. A write that it denied has done nothing, so the other can be tried.
 */
export async function write(action, body) {
  const post = headers =>
    call(action, {method: 'POST', headers: {'Content-Type': 'application/json', ...headers}, body: JSON.stringify(body)});
  const {csrf} = await read('access');
  try {
    return await post(csrf && {[csrf.header]: csrf.token});
  } catch (error) {
    const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]*)/);
    if (!error.denied || !cookie) throw error;
    return post({'X-XSRF-TOKEN': decodeURIComponent(cookie[1])});
  }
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
    throw Object.assign(new Error('You are signed out. Reload the page to sign in.'), {denied: true});
  }
  const body = await response.json().catch(() => null);
  if (!response.ok || !body) {
    const message = body?.error ?? `The application answered with status ${response.status}.`;
    throw Object.assign(new Error(message), {denied: response.status === 403});
  }
  return body;
}
