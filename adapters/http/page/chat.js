// All text reaches the page through textContent, so it is never read as markup.
const byId = (id) => document.getElementById(id);
const token = new URLSearchParams(location.hash.slice(1)).get("token");
let dialogue = null;
let queue = Promise.resolve();

function element(tag, className, text = "", style = {}) {
  const made = Object.assign(document.createElement(tag), { className, textContent: text });
  Object.assign(made.style, style);
  return made;
}

function addMessage(kind, text, act) {
  const message = element("li", kind, text);
  if (act) message.append(element("small", "", act));
  byId("messages").append(message);
  byId("messages").scrollTop = byId("messages").scrollHeight;
}

function row(label, marks, figure, className = "") {
  const track = element("span", "track");
  track.append(...marks);
  const made = element("div", `row ${className}`);
  made.append(element("span", "label", label), track, element("span", "figure", figure));
  return made;
}

const percent = (share) => `${100 * share}%`;

function showBelief({ belief, excluded }) {
  const rows = Object.entries(belief).flatMap(([slot, values]) => {
    const heard = Object.entries(values).map(([value, p]) =>
      row(value === "dontcare" ? "any" : value, [element("span", "bar", "", { width: percent(p) })], p.toFixed(2)));
    const ruledOut = excluded.filter(([other]) => other === slot).map(([, value]) => element("p", "hint", `but not ${value}`));
    const lines = [...heard, ...ruledOut];
    return lines.length ? [element("div", "slot", slot), ...lines] : [];
  });
  byId("belief").replaceChildren(...(rows.length ? rows : [element("p", "hint", "Nothing yet.")]));
}

function showActions({ estimates, action }) {
  const ranked = Object.entries(estimates).sort(([, a], [, b]) => b.mean - a.mean);
  const low = Math.min(...ranked.map(([, x]) => x.mean - x.deviation)) - 0.5;
  const span = Math.max(...ranked.map(([, x]) => x.mean + x.deviation)) + 0.5 - low;
  const rows = ranked.map(([name, { mean, deviation }]) => {
    const band = element("span", "band", "", { left: percent((mean - deviation - low) / span), width: percent((2 * deviation) / span) });
    const dot = element("span", "dot", "", { left: percent((mean - low) / span) });
    return row(name.replaceAll("_", " "), [band, dot], `${mean.toFixed(1)} ± ${deviation.toFixed(1)}`, name === action ? "chosen" : "");
  });
  byId("actions").replaceChildren(...(rows.length ? rows : [element("p", "hint", "No learnt choice was made in this turn.")]));
}

function show(reply) {
  dialogue = reply.id;
  addMessage("system", reply.text, reply.system_act);
  byId("domain").textContent = reply.domain ?? "";
  byId("outcome").hidden = !reply.ended;
  byId("say").hidden = reply.ended;
  showBelief(reply);
  showActions(reply);
}

async function post(path, body) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { method: "POST", headers, body: body && JSON.stringify(body) });
  if (response.status === 401) throw new Error("This server needs its token: add #token=TOKEN to the address.");
  const content = await response.json();
  if (!response.ok) throw new Error(content.detail);
  return content;
}

// Requests go one at a time, in the order in which they were made.
function enqueue(task) {
  queue = queue.then(task).catch((error) => addMessage("problem", error.message));
}

async function start() {
  show(await post("dialogues"));
  byId("text").focus();
}

byId("say").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = byId("text").value.trim();
  byId("text").value = "";
  if (!text) return;
  enqueue(async () => {
    addMessage("user", text);
    show(await post(`dialogues/${dialogue}/turns`, { text }));
  });
});

for (const button of byId("outcome").querySelectorAll("button")) {
  button.addEventListener("click", () => {
    byId("outcome").hidden = true;
    enqueue(async () => {
      const { reward } = await post(`dialogues/${dialogue}/outcome`, { success: button.value === "yes" });
      addMessage("notice", `Thank you. That dialogue earned ${reward}.`);
      await start();
    });
  });
}

byId("restart").addEventListener("click", () => enqueue(() => (byId("messages").replaceChildren(), start())));
addEventListener("hashchange", () => location.reload());
enqueue(start);
