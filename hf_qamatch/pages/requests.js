// Requests to the server that sent the page, and what to tell the user when they fail.

/** Its message is for the user. `status` is the HTTP status, or 0 if nothing answered. */
class Failure extends Error {
  constructor(message, status = 0, body = null) {
    super(message);
    Object.assign(this, { status, body });
  }
}

/** Where a route is, under whatever path a proxy has put the server, with or without a last slash. */
function addressOf(route) {
  const here = location.pathname.replace(/\/+$/, "");
  const root = here.slice(0, here.length - document.body.dataset.route.length).replace(/\/+$/, "");
  return `${location.origin}${root}/${route.replace(/^\//, "")}`;
}

/** POSTs `body` as JSON, or GETs without one. Gives the answer's JSON, or throws a Failure. */
async function request(route, { body, headers = {}, signal, seconds = 120 } = {}) {
  const timeout = AbortSignal.timeout(1000 * seconds);
  const options = { headers, signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]) };
  if (body !== undefined) {
    options.method = "POST";
    options.headers = { "Content-Type": "application/json", ...headers };
    options.body = JSON.stringify(body);
  }
  let response, text;
  try {
    response = await fetch(addressOf(route), options);
    text = await response.text();
  } catch (error) {
    if (signal?.aborted) throw error;
    if (timeout.aborted) throw new Failure(`The server did not answer within ${seconds} seconds. Try again.`);
    throw new Failure("The server cannot be reached. Check that it is still running, and try again.");
  }
  const answer = parsed(text);
  if (response.ok && answer !== undefined) return answer;
  if (typeof answer?.error_type === "string") throw new Failure(answer.error, response.status, answer);
  throw new Failure(proxyAdvice(response.status), response.status);
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The server's own answers are all JSON of a known shape, so this one is a proxy's. */
function proxyAdvice(status) {
  const start = `A proxy answered in the server's place (HTTP ${status}).`;
  if (status === 413) return `${start} It does not let so much text through: send less.`;
  if (status >= 500) return `${start} The server may be stopped or restarting: try again in a moment.`;
  return `${start} You may have to sign in again: reload the page.`;
}

/** Gives a function like `request`, whose earlier call is dropped by a later one, or by `.cancel()`.
 *  A dropped call never settles, so that nothing is done with its answer. */
function latestOnly() {
  let controller = new AbortController();
  const cancel = () => controller.abort();
  function send(route, options) {
    cancel();
    const { signal } = (controller = new AbortController());
    return new Promise((resolve, reject) => {
      const unlessDropped = (settle) => (value) => signal.aborted || settle(value);
      request(route, { ...options, signal }).then(unlessDropped(resolve), unlessDropped(reject));
    });
  }
  return Object.assign(send, { cancel });
}

/** Points each <a data-route="…"> at its route. A relative link fails if a proxy's path has no last slash. */
function linkRoutes() {
  for (const each of document.querySelectorAll("a[data-route]")) each.href = addressOf(each.dataset.route);
}
