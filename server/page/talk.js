// All text reaches the page through textContent, so it is never read as markup.
export const byId = (id) => document.getElementById(id);
const token = new URLSearchParams(location.hash.slice(1)).get("token");
let queue = Promise.resolve();

export function element(tag, className, text = "", style = {}) {
  const made = Object.assign(document.createElement(tag), { className, textContent: text });
  Object.assign(made.style, style);
  return made;
}

export function addMessage(kind, text, act) {
  const message = element("li", kind, text);
  if (act) message.append(element("small", "", act));
  byId("messages").append(message);
  byId("messages").scrollTop = byId("messages").scrollHeight;
}

export async function post(path, body) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { method: "POST", headers, body: body && JSON.stringify(body) });
  if (response.status === 401) throw new Error("This server needs its token: add #token=TOKEN to the address.");
  const content = await response.json();
  if (!response.ok) throw new Error(content.detail);
  return content;
}

// Requests go one at a time, in the order in which they were made.
export function enqueue(task) {
  queue = queue.then(task).catch((error) => addMessage("problem", error.message));
}

export function onText(send) {
  byId("say").addEventListener("submit", (event) => {
    event.preventDefault();
    const text = byId("text").value.trim();
    byId("text").value = "";
    if (text) enqueue(() => (addMessage("user", text), send(text)));
  });
}

export function begin(start) {
  byId("restart").addEventListener("click", () => enqueue(() => (byId("messages").replaceChildren(), start())));
  enqueue(start);
}
