// Calls to the labelling server. Its key follows the # of the page's address, which is never sent.
const headers = { Authorization: `Bearer ${encodeURIComponent(location.hash.slice(1))}` };
addEventListener("hashchange", () => location.reload());

const post = (route, body = {}, send = request) => send(route, { body, headers, seconds: 30 });

function adviceFor(failure) {
  if (!(failure instanceof Failure)) throw failure;
  if (failure.body && failure.status === 401) {
    return "This page has the wrong key. Each run of qamatch label has its own: open the whole address that it printed last.";
  }
  if (failure.status === 0) {
    return `${failure.message} If it has stopped, run the same command: it goes on where you stopped.`;
  }
  return failure.message;
}
