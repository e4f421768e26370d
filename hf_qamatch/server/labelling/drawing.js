// A thread as elements.
const legend = embedded("legend");
const order = embedded("order");

function blockElements(blocks) {
  const tags = { text: "p", quote: "blockquote", code: "pre" };
  const marked = (part, index) => (index % 2 ? element("mark", {}, part) : part);
  return blocks.map(({ kind, parts }) => element(tags[kind], { class: "text", dir: "auto" }, ...parts.map(marked)));
}

function questionElements(thread) {
  const shown = thread.replies.length;
  const replies = shown < thread.length
    ? `the first ${shown} of ${counted(thread.length, "reply", "replies")}`
    : counted(shown, "reply", "replies");
  const title = thread.title ?? (thread.url && "Open the thread");
  return [
    element("p", { class: "muted small" }, `Question${thread.asker ? ` by ${thread.asker}` : ""} · ${replies}`),
    title && element("h2", {}, link(thread.url, title)),
    ...blockElements(thread.blocks),
    thread.unreadable && element("p", { class: "notice small" }, `There are no guesses. ${thread.unreadable}`),
  ].filter(Boolean);
}

function replyCard(reply, index) {
  const { guess } = reply;
  const term = guess && termOf(legend, guess.label, guess.role);
  const choices = order.map((label, place) => {
    const attributes = { class: `choice ${legend.labels[label].tone}`, "data-label": label, title: legend.labels[label].meaning };
    return element("button", attributes, place < 9 && element("kbd", {}, `${place + 1}`), ` ${label}`);
  });
  const guessed = guess && element(
    "span",
    { class: "push small muted", title: term.meaning },
    `Guess: ${term.title.toLowerCase()} · ${percent(guess.score)} likely to answer`,
  );
  return element(
    "article",
    { class: "card reply", "data-index": index },
    element(
      "div",
      { class: "row small muted" },
      element("b", { class: "author" }, `Reply ${index + 1}${reply.author ? ` by ${reply.author}` : ""}`),
      reply.by_asker && element("span", { class: "badge bad" }, "the asker"),
      reply.accepted && element("span", { class: "badge good" }, "accepted"),
    ),
    ...blockElements(reply.blocks),
    element("div", { class: "row choices" }, ...choices, guessed),
  );
}

/** `label` is on the disk. `wanted` is what the user chose last, which may still be on its way. */
function markChoices(card, { guess, label, wanted }) {
  for (const button of card.querySelectorAll(".choice")) {
    const own = button.dataset.label;
    button.setAttribute("aria-pressed", own === wanted);
    button.classList.toggle("saving", own === wanted && wanted !== label);
    button.classList.toggle("guessed", wanted === null && own === guess?.label);
  }
}
