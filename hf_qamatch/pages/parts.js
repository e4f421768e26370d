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

/** What a template wrote as <script type="application/json" id="…">{{ value | tojson }}</script> */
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
