// The thread on the page, the keys, and saving. Saves go one by one, in the order of the keys.
const fetchThread = latestOnly();
const undoable = []; // {thread, changes}
let thread = null; // It is null too once every reply has a label.
let lastKey = null; // of the last thread that was shown
let isFirst = true;
let cursor = 0;
let isMoving = true; // Keys then label nothing, as the user cannot see what they would label.
let moves = 0;
let saves = Promise.resolve(true); // whether all so far are on the disk
let unsaved = 0;
let hasSaved = false;

const current = () => thread?.replies[cursor];
const tell = (problem) => (byId("problem").textContent = problem);
const openGuesses = () => thread?.replies.filter((reply) => reply.guess && reply.wanted === null) ?? [];

function draw() {
  for (const card of document.querySelectorAll(".reply")) {
    const reply = thread.replies[card.dataset.index];
    markChoices(card, reply);
    if (reply === current()) card.setAttribute("aria-current", "true");
    else card.removeAttribute("aria-current");
  }
  document.querySelector("main").classList.toggle("loading", isMoving);
  const offered = current()?.wanted ?? current()?.guess?.label;
  byId("guess").textContent = offered ?? "guess";
  byId("confirm").disabled = !offered;
  byId("confirm-all").disabled = !openGuesses().length;
  byId("undo").disabled = !undoable.length && !unsaved;
  byId("back").disabled = isFirst;
  byId("status").textContent = unsaved ? "Saving…" : isMoving ? "Loading…" : hasSaved ? "Saved ✓" : "";
}

function drawProgress({ labels, threads, file }) {
  const counts = `${counted(labels, "label")} in ${counted(threads, "thread")}`;
  byId("progress").replaceChildren(element("b", {}, counts), labels ? `, saved in ${file}` : `. They will be saved in ${file}`);
}

function moveCursor(index, scrolls = true) {
  cursor = Math.max(0, Math.min(index, (thread?.replies.length ?? 0) - 1));
  draw();
  if (scrolls) document.querySelector(".reply[aria-current]")?.scrollIntoView({ block: "nearest" });
}

/** Shows the thread that is a step from the one with `key`. A later move overtakes this one. */
async function go(step, key = lastKey, replyKey = null) {
  const move = startMoving();
  if (!(await saves) || move !== moves) return;
  let shown;
  try {
    shown = await post("thread", { thread: key, step }, fetchThread);
  } catch (failure) {
    return stopMoving(adviceFor(failure));
  }
  thread = shown.thread;
  lastKey = thread?.key ?? lastKey;
  isFirst = shown.is_first;
  isMoving = false;
  for (const reply of thread?.replies ?? []) reply.wanted = reply.label;
  drawThread();
  drawProgress(shown.progress);
  scrollTo(0, 0);
  const isSought = (reply) => (replyKey ? reply.key === replyKey : reply.label === null);
  moveCursor(thread?.replies.findIndex(isSought) ?? 0, replyKey !== null);
}

function startMoving() {
  isMoving = true;
  fetchThread.cancel();
  draw();
  return ++moves;
}

function stopMoving(problem) {
  isMoving = false;
  hasSaved = false;
  moves++;
  tell(problem);
  draw();
}

function drawThread() {
  const question = thread ? questionElements(thread) : [
    element("h2", {}, "Every reply here has a label"),
    element("p", {}, "Retrain to see whether it paid. If your data has more threads, start the command again to get them."),
  ];
  byId("question").hidden = false;
  byId("question").replaceChildren(...question);
  byId("question").scrollTop = 0;
  byId("replies").replaceChildren(...(thread?.replies.map(replyCard) ?? []));
}

/** Gives whether the changes are on the disk. If they are not, nor are any that wait behind them. */
function save(key, changes, isUndo = false) {
  unsaved++;
  return (saves = saves.then(async (goesOn) => {
    const isSaved = goesOn && (await send(key, changes, isUndo));
    if (--unsaved === 0) {
      saves = Promise.resolve(true);
      const lost = thread?.replies.findIndex((reply) => reply.wanted !== reply.label) ?? -1;
      for (const reply of thread?.replies ?? []) reply.wanted = reply.label;
      if (!isSaved && lost >= 0) moveCursor(lost);
    }
    draw();
    return isSaved;
  }));
}

async function send(key, changes, isUndo) {
  let saved;
  try {
    saved = await post("labels", { thread: key, changes });
  } catch (failure) {
    stopMoving(`${isUndo ? "Not undone" : "Not saved"}. ${adviceFor(failure)}`);
    return false;
  }
  if (thread?.key === key) for (const reply of thread.replies) reply.label = saved.labels[reply.key] ?? null;
  drawProgress(saved.progress);
  if (isUndo) undoable.pop();
  else undoable.push({ thread: key, changes: changes.filter(({ reply, label }) => saved.labels[reply] === label) });
  hasSaved = true;
  if (saved.clashes) stopMoving("A label here was changed in another tab or program, and stays as it was set there. Check it, and label again to replace it.");
  return !saved.clashes;
}

/** Gives each reply the label that `labelOf` says, and goes on to the next that has none. */
function choose(replies, labelOf) {
  if (isMoving || !replies.length) return;
  const changed = replies.filter((reply) => labelOf(reply) !== reply.wanted);
  const changes = changed.map((reply) => ({ reply: reply.key, label: labelOf(reply), was: reply.wanted }));
  for (const reply of changed) reply.wanted = labelOf(reply);
  if (changes.length) save(thread.key, changes);
  const open = thread.replies.flatMap((reply, index) => (reply.wanted === null ? [index] : []));
  const isCorrection = changes.every(({ was }) => was !== null) && cursor < thread.replies.length - 1;
  if (open.length) moveCursor(open.find((index) => index > cursor) ?? open[0]);
  else if (isCorrection) moveCursor(cursor + 1);
  else go("next");
}

let isUndoing = false;
async function undo() {
  if (isUndoing || (!undoable.length && !unsaved)) return;
  isUndoing = true;
  const move = startMoving();
  if (await saves) {
    const last = undoable.at(-1);
    const changes = last.changes.map(({ reply, label, was }) => ({ reply, label: was, was: label }));
    if ((await save(last.thread, changes, true)) && move === moves) go("here", last.thread, changes[0]?.reply ?? null);
  }
  isUndoing = false;
}

const ACTIONS = {
  confirm: () => choose([current()], (reply) => reply.wanted ?? reply.guess.label),
  "confirm-all": () => choose(openGuesses(), (reply) => reply.guess.label),
  undo,
  back: () => go(thread || !lastKey ? "back" : "here"),
  skip: () => go("next"),
  retrain: () => saves.then(() => followRetraining(true)),
};
const KEYS = { enter: "confirm", a: "confirm-all", u: "undo", arrowleft: "back", arrowright: "skip", r: "retrain" };
const CURSOR_STEPS = { arrowup: -1, k: -1, arrowdown: 1, j: 1 };

function act(action) {
  tell("");
  action();
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const isControl = event.ctrlKey || event.metaKey;
  if (event.altKey || (isControl && key !== "z")) return;
  if (key === "enter" && event.target.closest("a, button")) return;
  const button = byId(isControl ? "undo" : KEYS[key]);
  const label = order[key - 1] ?? order[event.code.match(/^Digit(\d)$/)?.[1] - 1]; // AZERTY's top row too
  if (!button && !label && !CURSOR_STEPS[key]) return;
  event.preventDefault();
  if (CURSOR_STEPS[key]) moveCursor(cursor + CURSOR_STEPS[key]);
  else if (event.repeat) return; // A key that is held down must not confirm what nobody has read.
  else if (button) button.click();
  else if (thread) act(() => choose([current()], () => label));
});

addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const card = event.target.closest(".reply");
  if (event.detail) event.target.closest("a, button")?.blur(); // Or Enter would press it again.
  if (card && !isMoving) moveCursor(Number(card.dataset.index), false);
  if (card && button) act(() => choose([current()], () => button.dataset.label));
  else if (ACTIONS[button?.id]) act(ACTIONS[button.id]);
});

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

go("here");
followRetraining();
