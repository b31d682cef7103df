// Calls the endpoint. Addresses are relative to the page, so any context path, port and proxy prefix works.

const TIMEOUT_MS = 40_000;
const UNKNOWN = 'The outcome is unknown: it may have been done, or may still be. Look before you repeat it.';

/** What the page knows about the server: its clock, its default namespace, and whether this page may write. */
export const server = {writable: false, namespace: 'public/default', offsetMs: 0, now: () => Date.now() + server.offsetMs,
  tenants: false, wheel: new URLSearchParams(location.search).get('wheel') || undefined};

export const given = parameters => Object.fromEntries(Object.entries(parameters).filter(([, value]) => value));

export async function read(view, parameters = {}) {
  return (await call(`${view}?${new URLSearchParams(given({wheel: server.wheel, ...parameters}))}`, {})).body;
}

/** Finds out whether this user may write, which only a write can show. */
export async function connect() {
  const {writable, namespace, tenants} = await read('access');
  server.tenants = tenants;
  server.namespace = namespace;
  // In a frame, another page could lead the user's clicks onto the buttons.
  server.writable = writable && window.top === window.self
    && await write('access', {}).then(() => true, error => error.refused ? false : Promise.reject(error.cause ?? error));
}

/**
 * Spring Security wants the token that the endpoint hands out or, when it is set up for single-page applications, the
 * one in its cookie. A write that it denied has done nothing, so the other can be tried.
 */
export async function write(action, body) {
  const post = headers => call(action, {method: 'POST', headers: {'Content-Type': 'application/json', ...headers}, body: JSON.stringify({wheel: server.wheel, ...body})})
    .then(answer => answer.body, error => Promise.reject(error.refused ? error : new Error(`${error.message} ${UNKNOWN}`, {cause: error})));
  const access = await call('access', {}).catch(error => Promise.reject(new Error(`${error.message} Nothing was done.`, {cause: error})));
  const [header, token] = access.body.csrf ? [access.body.csrf.header, access.body.csrf.token] : access.headers.get('X-Delay-Csrf')?.split(' ') ?? [];
  try {
    return await post(header && {[header]: token});
  } catch (error) {
    const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]*)/);
    if (!error.denied || !cookie) throw error;
    return post({'X-XSRF-TOKEN': decodeURIComponent(cookie[1])});
  }
}

/** An error is `refused` if the request is known to have done nothing. */
async function call(path, options) {
  let response;
  try {
    const headers = {...options.headers, Accept: 'application/json', 'X-Requested-With': 'XMLHttpRequest'};
    response = await fetch(new URL(path, location.origin + location.pathname),
      {...options, headers, cache: 'no-store', signal: AbortSignal.timeout(TIMEOUT_MS)});
  } catch (cause) {
    throw new Error('The application does not answer.', {cause});
  }
  const {status, headers} = response;
  if (status === 401 || response.redirected) {
    throw Object.assign(new Error('You are signed out. Reload the page to sign in.'), {denied: true, refused: true});
  }
  const body = await response.json().catch(() => null);
  if (!response.ok || !body) {
    const message = body?.error ?? `The application answered with status ${status}.`;
    throw Object.assign(new Error(message), {status, denied: status === 403, refused: status >= 400 && status < 500});
  }
  return {body, headers};
}
