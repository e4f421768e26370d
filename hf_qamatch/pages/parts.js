// The pieces that pages share. Users' text only ever becomes a text node, and never markup.
const byId = (id) => document.getElementById(id);

/** element("p", {class: "muted"}, "text", otherElement). Null and false are left out. */
function element(tag, attributes = {}, ...children) {
  const isGiven = (value) => value != null && value !== false;
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (isGiven(value)) made.setAttribute(name, value);
  }
  made.append(...children.filter(isGiven));
  return made;
}

/** The value that a template wrote, with `tojson`, into a script element of type application/json. */
const embedded = (id) => JSON.parse(byId(id).textContent);

const percent = (share) => `${Math.round(100 * share)}%`;

const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** Only an http or https address becomes a link. */
function link(address, text) {
  const href = address?.trim() ?? "";
  if (!/^https?:\/\/[^\s\x00-\x1f\x7f]+$/i.test(href)) return element("span", {}, text);
  return element("a", { href, rel: "noreferrer", target: "_blank" }, text);
}

/** `legend` is a Legend as JSON. A reply is called by its role, and has its label's colour. */
const termOf = (legend, label, role) => ({ ...legend.labels[label], ...legend.roles[role], tone: legend.labels[label].tone });

const badge = (term) => element("span", { class: `badge ${term.tone}`, title: term.meaning }, term.title);

function scoreBar(value, tone) {
  const filled = element("span", { style: `width: ${percent(value)}` });
  const bar = element("span", { class: "bar", "aria-hidden": "true" }, filled);
  return element("span", { class: `score ${tone}` }, bar, percent(value));
}

// As in Markdown, a fence that is never closed runs to the end.
const FENCED = /(^[ \t]*```+(?!`)[^`\n]*\n[^]*?(?:^[ \t]*```+[ \t]*$\n?|$(?![^])))/m;

/** A post with its lines and code. `marked` ({start, end}) and `cutAt` count code points, as Python does. */
function userText(text, { marked = null, cutAt = null } = {}) {
  const points = Array.from(text);
  const offset = (count) => points.slice(0, count).join("").length;
  const [start, end] = marked ? [offset(marked.start), offset(marked.end)] : [0, 0];
  const read = cutAt === null ? text : text.slice(0, offset(cutAt));
  const post = element("div", { class: "text", dir: "auto" });
  let from = 0;
  for (const [index, block] of read.split(FENCED).entries()) {
    const [before, after] = [start, end].map((edge) => Math.max(edge - from, 0));
    const inside = block.slice(before, after);
    const runs = [block.slice(0, before), inside && element("mark", {}, inside), block.slice(after)];
    post.append(element(index % 2 ? "pre" : "span", {}, ...runs));
    from += block.length;
  }
  if (cutAt === null) return post;
  const note = `Cut here: the model did not read the last ${counted(points.length - cutAt, "character")}.`;
  const rest = element("div", { class: "text muted", dir: "auto" }, points.slice(cutAt).join(""));
  return element("div", {}, post, element("details", { class: "cut" }, element("summary", {}, note), rest));
}
