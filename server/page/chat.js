import { addMessage, begin, byId, element, enqueue, onText, post } from "./talk.js";

let dialogue = null;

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

async function start() {
  show(await post("dialogues"));
  byId("text").focus();
}

onText(async (text) => show(await post(`dialogues/${dialogue}/turns`, { text })));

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

addEventListener("hashchange", () => location.reload());
begin(start);
