// The page of both photo games. The server says what to show.
import { addMessage, button, byId, call, element, onClick, onText } from "./talk.js";

let game = null;
let queue = Promise.resolve();

// Requests go one at a time, in the order in which they were made.
function enqueue(task) {
  queue = queue.then(task).catch((error) => addMessage("problem", error.message));
}

function picture({ photo, name }) {
  return Object.assign(element("img", ""), { src: `photos/${photo}`, alt: name, title: name });
}

function move(className, text, turn) {
  const view = game;
  // A click meant for an earlier question must not answer this one.
  return button(className, () => enqueue(async () => {
    if (view !== game) return;
    if (text) addMessage("user", text);
    await send(turn);
  }), text);
}

function card(candidate) {
  const made = move(`photo ${candidate.mark}`, "", { photo: candidate.photo });
  made.disabled = game.ended || candidate.mark === "out";
  made.append(picture(candidate));
  if (candidate.chance !== null) made.append(element("span", "figure", `${(100 * candidate.chance).toFixed(1)}%`));
  return made;
}

function show(view) {
  game = view;
  byId("domain").textContent = view.title;
  byId("standing").textContent = view.standing;
  byId("say").hidden = !view.placeholder;
  byId("text").placeholder = view.placeholder;
  byId("options").replaceChildren(...view.options.map(([option, text]) => move("option", text, { option })));
  byId("gallery").replaceChildren(...view.candidates.map(card));
  addMessage("system", view.text);
  const meant = view.candidates.find(({ mark }) => mark === "meant");
  if (meant) byId("messages").lastChild.append(picture(meant));
  byId("messages").lastChild.scrollIntoView({ block: "nearest" });
}

const send = async (turn) => show(await call("POST", `dialogues/${game.id}/turns`, { body: turn, seconds: 600 }));
const start = async () => show(await call("POST", "dialogues", { seconds: 600 }));

onText((text) => enqueue(() => (addMessage("user", text), send({ text }))));
onClick(byId("restart"), () => enqueue(() => (byId("messages").replaceChildren(), start())));
enqueue(start);
