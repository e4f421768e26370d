// Sends the form's thread to /rerank, and shows the result beside it.
const send = latestOnly();
let sent = null; // The thread, as JSON, that is being ranked.
let shown = null; // The one whose result is on the page.

async function rank(checkLanguage = true) {
  const thread = readThread();
  const numbered = thread.replies.map((reply, index) => ({ ...reply, name: `Reply ${index + 1}` }));
  const replies = numbered.filter((reply) => isWritten(reply.text));
  complain();
  if (!isWritten(thread.question)) return ask(byId("question"), "Write a question first.");
  if (isWritten(byId("pasted").value)) {
    byId("several").open = true;
    return ask(byId("pasted"), "Choose how to split the pasted replies, or delete them.");
  }
  if (!replies.length) return ask(replyBoxes()[0] ?? byId("add"), "Write at least one reply.");

  const texts = replies.map((reply) => reply.text);
  const body = { query: thread.question, texts, return_details: true, check_language: checkLanguage };
  if (setup.readsThreads) {
    body.asker = "asker";
    body.authors = replies.map((reply) => (reply.by_asker ? body.asker : null));
  }
  sent = JSON.stringify(thread);
  showState();
  try {
    const results = await send("rerank", { body, headers: keyHeaders() });
    showResults(thread.question, replies, results, checkLanguage);
    shown = sent;
  } catch (failure) {
    showFailure(failure, replies);
  }
  sent = null;
  showState();
}

/** Results never pass for those of another text: they are dimmed, and keep their own question. */
function showState() {
  const current = JSON.stringify(readThread());
  if (sent !== null && sent !== current) {
    send.cancel();
    sent = null;
  }
  const isBusy = sent !== null;
  const isStale = shown !== null && shown !== current;
  const status = isBusy ? "Ranking…" : isStale ? "The thread has changed. Rank it again." : "";
  if (byId("status").textContent !== status) byId("status").textContent = status;
  byId("rank").classList.toggle("busy", isBusy);
  byId("results").ariaBusy = String(isBusy);
  byId("outcome").classList.toggle("stale", isStale);
}

function showResults(question, replies, results, wasChecked) {
  const terms = results.map((result) => termOf(setup.legend, result.label, result.role));
  const answers = terms.filter((term) => term.tone === "good").length;
  const ofAll = `of ${counted(results.length, "reply", "replies")}`;
  byId("summary").textContent = `${answers} ${ofAll} ${answers === 1 ? "answers" : "answer"} the question.`;
  const asked = [userText(question, { cutAt: results[0].query_cut_at })];
  if (!wasChecked) asked.push(element("p", { class: "notice" }, "The model does not read this language, so these scores may mean little."));
  byId("asked").replaceChildren(...asked);
  byId("ranked").replaceChildren(...results.map((result, place) => resultCard(replies[result.index], result, terms[place])));
  byId("waiting").hidden = true;
  byId("outcome").hidden = false;
  for (const post of byId("ranked").querySelectorAll(".text:has(mark)")) {
    post.scrollTop = post.querySelector("mark").offsetTop - post.clientHeight / 2;
  }

  const { top } = byId("results").getBoundingClientRect();
  byId("results").focus({ preventScroll: true });
  if (top < 0 || top > innerHeight / 2) byId("results").scrollIntoView();
}

function resultCard(reply, result, term) {
  const place = element("span", { class: "push muted small" }, reply.name, reply.by_asker && ", by the asker");
  const head = element("div", { class: "row" }, scoreBar(result.score, term.tone), badge(term), place);
  const text = userText(reply.text, { marked: result.sentence, cutAt: result.cut_at });
  return element("li", { class: `card ${term.tone}` }, head, text);
}

function showFailure(failure, replies) {
  if (failure.body?.error_type === "unauthorized") return complain(askForKey());
  if (failure.body?.error_type === "language") {
    const anyway = element("button", { type: "button" }, "Rank it anyway");
    anyway.onclick = () => rank(false);
    return complain(`${failure.message} Translate the thread to get scores that you can trust.`, anyway);
  }
  const inOurWords = failure.message
    .replace(/^texts\[(\d+)\]/, (_, index) => replies[index].name)
    .replace(/^query\b/, "The question");
  complain(inOurWords, failure.body && failure.status === 413 ? " Send less text." : "");
}

function ask(box, message) {
  complain(message);
  box.focus();
}

const complain = (...parts) => byId("problem").replaceChildren(...parts);

startForm();
linkRoutes();
form.addEventListener("input", () => {
  complain();
  showState();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  rank();
});
