// Each route's form sends its example, and shows the answer.
const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

function curlFor(path, body) {
  const words = ["curl", quoted(addressOf(path))];
  if (body === undefined) return words.join(" ");
  if (!byId("locked").hidden) words.push('-H "Authorization: Bearer $QAMATCH_API_KEY"');
  return [...words, "--json", quoted(body)].join(" ");
}

function startRoute(form) {
  const [box, button, status, problem, answer, curl] = ["textarea", "button", "[role=status]", ".problem", ".answer", ".curl"]
    .map((selector) => form.querySelector(selector));
  const send = latestOnly();

  function show({ said = "", complaint = "", json = null, isBusy = false }) {
    status.textContent = said;
    problem.textContent = complaint;
    answer.textContent = JSON.stringify(json, null, 2);
    answer.hidden = json === null;
    button.classList.toggle("busy", isBusy);
  }

  function showCurl() {
    curl.textContent = curlFor(form.dataset.path, box?.value);
  }

  showCurl();
  form.addEventListener("input", showCurl);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    let body;
    try {
      body = box ? JSON.parse(box.value) : undefined;
    } catch (error) {
      send.cancel();
      return show({ complaint: `The body is not valid JSON. ${error.message}` });
    }
    show({ said: "Sending…", isBusy: true });
    try {
      show({ json: await send(form.dataset.path, { body, headers: keyHeaders() }), said: "HTTP 200" });
    } catch (failure) {
      if (failure.body?.error_type !== "unauthorized") {
        return show({ said: failure.status ? `HTTP ${failure.status}` : "", complaint: failure.message, json: failure.body });
      }
      problem.after(byId("locked")); // There, Enter sends this request again.
      show({ said: "HTTP 401", complaint: askForKey() });
    }
  });
}

linkRoutes();
document.querySelectorAll("form.route").forEach(startRoute);
