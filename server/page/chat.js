// The customer's page. What is to be sent waits in an outbox, which outlives a reload, and keeps
// its Idempotency-Key, so that trying again never counts twice.
import { showReply, withdrawAnswers } from "./replies.js";
import { addMessage, byId, call, keepFocus, memory, onClick, onText, scrollDown, takeHash } from "./talk.js";

const given = takeHash();
const remembered = memory.get("gpdial") ?? {};
const sameUser = !("user" in given) || given.user === (remembered.user ?? "");
const state = { id: null, ended: false, outbox: [], ...(sameUser && remembered), ...given };
const waiting = new Map(); // the message on show for each key in the outbox
let busy = false;
let restored = !state.id;

const save = () => memory.set("gpdial", state);
const newKey = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");
const api = (method, path, body, key) => call(method, `${path}?page=true`, { body, key, token: state.token });
const wordsOf = ({ text, drop }) => text ?? `Remove: ${drop}`;

function queue(kind, body) {
  const job = { kind, body, key: newKey() };
  state.outbox.push(job);
  save();
  return job;
}

function showWaiting({ kind, body, key }) {
  if (kind === "turn") waiting.set(key, addMessage("user waiting", wordsOf(body)));
}

function say(body) {
  if (state.ended && !state.outbox.some(({ kind }) => kind === "start")) startAgain(false);
  keepFocus();
  withdrawAnswers();
  showWaiting(queue("turn", body));
  work();
}

function startAgain(clear) {
  byId("outcome").hidden = true;
  if (state.id) queue("outcome", { success: null });
  queue("start", { clear });
}

function show(reply) {
  showReply(reply, say);
  byId("messages").append(...waiting.values()); // those typed meanwhile come after it
  scrollDown();
}

function showEnd({ ended, ask_rating: asking }) {
  state.ended = ended;
  byId("outcome").hidden = !asking || state.outbox.some(({ kind }) => kind === "outcome");
  if (ended && !asking && state.id) queue("outcome", { success: null });
  scrollDown();
}

const JOBS = {
  async start({ body, key }) {
    const reply = await api("POST", "dialogues", state.user ? { user: state.user, signature: state.signature } : {}, key);
    if (body.clear) byId("messages").replaceChildren();
    Object.assign(state, { id: reply.id, turns: 0, ended: false });
    show(reply);
  },
  async turn({ body, key }) {
    const reply = await api("POST", `dialogues/${state.id}/turns`, body, key);
    state.turns = reply.turn;
    waiting.get(key)?.classList.remove("waiting");
    waiting.delete(key);
    show(reply);
    showEnd(reply);
  },
  async outcome({ body, key }) {
    // A dialogue that has expired, or is closed already, is none of the customer's concern.
    await api("POST", `dialogues/${state.id}/outcome`, body, key).catch((error) => {
      if (![404, 409].includes(error.status)) throw error;
    });
    if (body.success !== null) addMessage("notice", "Thank you for telling us.");
  },
};

async function restore() {
  const dialogue = await api("GET", `dialogues/${state.id}`);
  // The first in the outbox may have arrived. If so, sending it again brings its reply.
  const [first] = state.outbox;
  const turns = dialogue.transcript.slice(0, first?.kind === "turn" ? state.turns : undefined);
  byId("messages").replaceChildren();
  for (const { user, system, reply } of [dialogue.greeting, ...turns].filter(Boolean)) {
    if (user !== null) addMessage("user", user);
    showReply(reply ?? { text: system }, say);
  }
  state.outbox.forEach(showWaiting);
  if (first?.kind !== "turn") showEnd(dialogue.closed ? { ended: true } : dialogue);
}

// What was typed goes back into the box: it may mean nothing without the talk before it.
function giveBack(jobs) {
  for (const { key, body } of jobs) {
    waiting.get(key)?.remove();
    waiting.delete(key);
    if (body.text) byId("text").value = [byId("text").value, body.text].filter(Boolean).join(". ");
  }
}

function expire() {
  giveBack(state.outbox.splice(0));
  addMessage("notice", "That chat had ended, so here is a new one.");
  Object.assign(state, { id: null, ended: false });
  restored = true;
  startAgain(false);
}

// Gives whether the outbox can go on.
function recover({ status, message }) {
  const [job] = state.outbox;
  if (status === 401) {
    byId("unlock-text").textContent = state.token ? "That token is not right. Token:" : "This chat needs a token:";
    byId("unlock").hidden = false;
    byId("token").focus();
  } else if ((!restored || job.kind === "turn") && [404, 409].includes(status)) {
    expire();
    return true;
  } else if (restored && job.kind === "turn" && [413, 422].includes(status)) {
    giveBack([state.outbox.shift()]);
    addMessage("problem", message);
    return true;
  } else {
    const what = { turn: "Your message has not been sent.", outcome: "Your answer has not been sent." }[job?.kind];
    byId("trouble-text").textContent = `${status === 403 ? message : "There is no answer just now."} ${what ?? ""}`;
    byId("trouble").hidden = false;
    scrollDown();
  }
  return false;
}

async function work() {
  if (busy) return;
  busy = true;
  while (!restored || state.outbox.length) {
    try {
      const [job] = state.outbox;
      if (restored) {
        await JOBS[job.kind](job);
        state.outbox.shift();
      } else {
        await restore();
        restored = true;
      }
      if (document.activeElement === byId("retry")) keepFocus();
      byId("trouble").hidden = true;
    } catch (error) {
      if (!recover(error)) break;
    } finally {
      save();
    }
  }
  busy = false;
}

function setInspecting(on) {
  state.inspecting = document.body.classList.toggle("inspecting", on);
  byId("inspect").setAttribute("aria-checked", on);
  save();
  scrollDown();
}

onText((text) => say({ text }));
onClick(byId("retry"), work);
onClick(byId("inspect"), () => setInspecting(!state.inspecting));
onClick(byId("restart"), () => {
  if (!state.outbox.some(({ kind }) => kind === "start")) startAgain(true);
  keepFocus();
  work();
});
for (const answer of byId("outcome").querySelectorAll("button")) {
  onClick(answer, () => {
    keepFocus();
    byId("outcome").hidden = true;
    queue("outcome", { success: answer.value === "yes" });
    work();
  });
}
byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  state.token = byId("token").value.trim();
  byId("token").value = "";
  keepFocus();
  byId("unlock").hidden = true;
  work();
});
addEventListener("online", work);
addEventListener("hashchange", () => location.reload());

byId("inspect").hidden = window !== window.top; // it is for the bot's makers, not a site's customers
setInspecting(Boolean(state.inspecting));
if (!state.id && !state.outbox.length) queue("start", {});
if (restored) state.outbox.forEach(showWaiting);
if (window === window.top) keepFocus();
work();
