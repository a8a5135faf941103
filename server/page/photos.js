// The page of both photo games. The server holds each game, and says what to show.
import { addMessage, button, byId, call, element, keepFocus, memory, onClick, onText } from "./talk.js";

const SETTLING = 350; // ms after a click, within which a second one is taken for a double tap
let game = null;
let queue = Promise.resolve();
let clickedAt = -Infinity;
let enlarged = null;

const api = (method, path, body) => call(method, path, { body, seconds: 600 });

async function start() {
  show(await api("POST", "dialogues"));
}

async function recover(error) {
  if (error.status !== 404) throw error;
  await start();
  addMessage("notice", "That game had ended, so here is a new one.");
}

// Requests go one at a time, in the order in which they were made.
function enqueue(task) {
  queue = queue.then(task).catch(recover).catch((error) => addMessage("problem", error.message));
}

const send = async (move) => show(await api("POST", `dialogues/${game.id}/turns`, move));

// A click answers the view that was on show. If that has passed, the server ignores it.
function click(move, event) {
  const doubled = event.pointerType === "touch" && event.timeStamp - clickedAt < SETTLING;
  clickedAt = event.timeStamp;
  const { turn } = game;
  if (!doubled) enqueue(() => send({ ...move, turn }));
}

function image({ src, name }, query = "") {
  return Object.assign(element("img"), { src: src + query, alt: name, title: name });
}

function enlarge(picture) {
  enlarged = picture;
  byId("large").replaceChildren(image(picture, "?large=true"));
  byId("warning").textContent = game.warning;
  byId("choose").hidden = game.ended || picture.mark === "out";
  byId("closer").showModal();
}

function zoom(picture, ...content) {
  const made = button("zoom", () => enlarge(picture), ...content);
  made.setAttribute("aria-label", `Enlarge ${picture.name}`);
  return made;
}

function card(picture) {
  const choose = (event) => (game.warning ? enlarge(picture) : click({ photo: picture.photo }, event));
  const made = button(`photo ${picture.mark}`, choose, image(picture));
  made.disabled = game.ended || picture.mark === "out";
  const chance = picture.chance !== null && element("span", "figure", `${(100 * picture.chance).toFixed(1)}%`);
  return element("div", "candidate", made, element("div", "caption", chance, zoom(picture, "Enlarge")));
}

function showMessage({ by, text, picture, understood, undo, undone }) {
  addMessage(`${by} ${undone ? "undone" : ""}`, text, picture && zoom(picture, image(picture)));
  const back = undo !== null && button("link undo", (event) => click({ undo }, event), "Undo");
  if (back) back.setAttribute("aria-label", `Undo ${text}`);
  const chips = undone ? [] : understood.map((words) => element("span", "chip", words));
  if (back || chips.length) byId("messages").append(element("div", "understood", ...chips, back));
}

function show(view) {
  game = view;
  memory.set("gpdial photos", view.id);
  const focused = document.activeElement;
  byId("domain").textContent = view.title;
  byId("standing").textContent = view.standing;
  byId("hint").textContent = view.hint;
  byId("say").hidden = !view.placeholder;
  byId("text").placeholder = view.placeholder;
  byId("options").replaceChildren(...view.options.map(([option, text]) => button("option", (event) => click({ option }, event), text)));
  byId("gallery").replaceChildren(...view.candidates.map(card));
  byId("messages").replaceChildren();
  view.messages.forEach(showMessage);
  if (focused === document.body || !focused.isConnected) keepFocus();
}

onText((text) => enqueue(() => {
  addMessage("user waiting", text);
  return send({ text });
}));
onClick(byId("choose"), (event) => click({ photo: enlarged.photo }, event));
onClick(byId("restart"), () => enqueue(start));
const remembered = memory.get("gpdial photos");
enqueue(remembered ? async () => show(await api("GET", `dialogues/${remembered}`)) : start);
