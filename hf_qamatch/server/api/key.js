// The API key, as typed into key.html's box.
const givenKey = () => byId("key").value.trim();

function keyHeaders() {
  const bytes = new TextEncoder().encode(givenKey()); // A header holds bytes.
  return bytes.length ? { Authorization: `Bearer ${String.fromCharCode(...bytes)}` } : {};
}

/** After a 401: leads the user to the box, and gives what to tell them. */
function askForKey() {
  byId("locked").hidden = false;
  byId("key").focus();
  byId("key").select();
  return givenKey()
    ? "That API key is wrong. Check it with whoever started the server."
    : "This server needs its API key. Enter it, and try again.";
}
