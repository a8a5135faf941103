// Showing a reply: its words, cards and booking, and what can be pressed in answer.
import { inspect } from "./inspect.js";
import { addMessage, button, byId, element, scrollDown } from "./talk.js";

const PLACES = ["The first one", "The second one", "The third one"];

function facts(pairs) {
  return element("dl", "", ...pairs.flatMap(([label, text]) => [element("dt", "", label), element("dd", "", text)]));
}

function picture(src) {
  const made = Object.assign(element("img"), { alt: "", referrerPolicy: "no-referrer", src });
  made.addEventListener("error", () => made.remove());
  return made;
}

function card({ title, image, facts: pairs, misses }, choose) {
  const missed = misses.length > 0 && element("p", "misses", `Misses: ${misses.join("; ")}`);
  const choice = choose && button("answer", choose, "Choose");
  choice?.setAttribute("aria-label", `Choose ${title}`);
  return element("li", "card", image && picture(image), element("div", "", element("strong", "", title), facts(pairs), missed), choice);
}

function summary({ title, details, reference }) {
  const pairs = [...details, ...(reference ? [["reference", reference]] : [])];
  const heading = element("p", "slot", reference ? "Booked" : "To confirm");
  return element("div", `summary ${reference ? "booked" : ""}`, heading, element("strong", "", title), facts(pairs));
}

// Cards take the place of the numbered lines, and are offered in place of "The first one".
function content({ text, cards = [], choices = [] }, say) {
  const pieces = text.split(/((?:\n\d\. .*)+)/); // words and lists in turn
  const lengths = pieces.map((piece, at) => (at % 2 ? piece.split("\n").length - 1 : 0));
  const listed = cards.length > 0 && lengths.reduce((a, b) => a + b) === cards.length;
  const choosing = cards.length <= PLACES.length && (listed || choices.includes(PLACES[0]));
  const made = cards.map((own, place) => card(own, choosing ? () => say({ text: `I'll take ${PLACES[place].toLowerCase()}` }) : null));
  const words = (own) => own.trim() && element("p", "", own.trim());
  const list = (count) => count > 0 && element("ol", "cards", ...made.splice(0, count));
  return listed ? pieces.map((piece, at) => (at % 2 ? list(lengths[at]) : words(piece))) : [words(text), list(cards.length)];
}

export function showReply(reply, say) {
  const acts = reply.heard?.length > 0 && element("small", "", `heard ${reply.heard[0][0]}\nsays ${reply.system_act}`);
  withdrawAnswers();
  addMessage("system", ...content(reply, say), reply.summary && summary(reply.summary), acts);
  const choices = (reply.choices ?? []).filter((text) => !(reply.cards?.length && PLACES.includes(text)));
  const done = reply.booking ? ["That's all, thanks"] : [];
  byId("options").replaceChildren(...[...choices, ...done].map((text) => button("option answer", () => say({ text }), text)));
  byId("wishes").replaceChildren(...(reply.ended ? [] : reply.wishes ?? []).map((wish) => {
    const chip = button("chip", () => say({ drop: wish }), wish, element("span", "cross", "×"));
    chip.setAttribute("aria-label", `Remove ${wish}`);
    return chip;
  }));
  inspect(reply);
  scrollDown();
}

// A button for an earlier reply would answer the wrong question.
export function withdrawAnswers() {
  for (const old of document.querySelectorAll(".answer")) old.remove();
}
