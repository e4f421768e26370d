// Users' text reaches the page only through textContent, so it is never taken for markup.
const byId = (id) => document.getElementById(id);

function splitReplies(text) {
  const blankLine = /\n\s*\n/;
  const replies = text.trim().split(blankLine.test(text.trim()) ? blankLine : "\n");
  return replies.map((reply) => reply.trim()).filter(Boolean);
}

function listItem({ score, label, role, runs }) {
  const item = document.createElement("li");
  item.appendChild(document.createElement("b")).textContent = `${score.toFixed(2)} ${label}${role ? ` (${role})` : ""}`;
  for (const [text, strength] of runs) {
    const run = item.appendChild(document.createElement("span"));
    run.textContent = text;
    run.style.background = `rgba(40, 120, 255, ${0.6 * strength})`;
  }
  return item;
}

byId("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  byId("problem").textContent = "";
  byId("ranked").replaceChildren();
  try {
    const key = byId("key").value;
    const response = await fetch("explain", {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ query: byId("question").value, texts: splitReplies(byId("replies").value) }),
    });
    if (response.status === 401) {
      byId("locked").hidden = false;
      throw new Error("This server needs its API key.");
    }
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error);
    byId("ranked").replaceChildren(...answer.map(listItem));
  } catch (error) {
    byId("problem").textContent = error.message;
  }
});
