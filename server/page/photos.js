// The page of both photo games. The server says what to show.
import { addMessage, begin, byId, element, enqueue, onText, post } from "./talk.js";

let game = null;

function picture({ photo, name }) {
  return Object.assign(element("img", ""), { src: `photos/${photo}`, alt: name, title: name });
}

function button(className, text, turn) {
  const made = Object.assign(element("button", className, text), { type: "button" });
  const view = game;
  // A click meant for an earlier question must not answer this one.
  made.addEventListener("click", () => enqueue(async () => {
    if (view !== game) return;
    if (text) addMessage("user", text);
    await send(turn);
  }));
  return made;
}

function card(candidate) {
  const made = button(`card ${candidate.mark}`, "", { photo: candidate.photo });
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
  byId("options").replaceChildren(...view.options.map(([option, text]) => button("option", text, { option })));
  byId("gallery").replaceChildren(...view.candidates.map(card));
  addMessage("system", view.text);
  const meant = view.candidates.find(({ mark }) => mark === "meant");
  if (meant) byId("messages").lastChild.append(picture(meant));
  byId("messages").lastChild.scrollIntoView({ block: "nearest" });
}

const send = async (turn) => show(await post(`dialogues/${game.id}/turns`, turn));

onText((text) => send({ text }));
begin(async () => show(await post("dialogues")));
