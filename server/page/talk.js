// What the pages share. All text reaches them through textContent, so it is never read as markup.
export const byId = (id) => document.getElementById(id);
export const percent = (share) => `${100 * share}%`;

export function element(tag, className = "", ...content) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...content.filter((part) => part || part === 0));
  return made;
}

export function styled(made, style) {
  Object.assign(made.style, style);
  return made;
}

// The second click of a double click would land on whatever has taken the button's place.
export function onClick(target, action) {
  target.addEventListener("click", (event) => event.detail > 1 || action(event));
  return target;
}

export function button(className, action, ...content) {
  return onClick(Object.assign(element("button", className, ...content), { type: "button" }), action);
}

// To the end, or to the start of a last message that is too tall to be seen whole.
export function scrollDown() {
  const box = byId("messages");
  box.scrollTop = box.lastElementChild ? box.lastElementChild.offsetTop - box.offsetTop : 0;
}

export function addMessage(kind, ...content) {
  const message = element("div", `message ${kind}`, ...content);
  byId("messages").append(message);
  scrollDown();
  return message;
}

// Focus must not be lost with a button that is removed. On a phone, the text box would raise the keyboard.
export function keepFocus() {
  const typing = !matchMedia("(pointer: coarse)").matches && !byId("say").hidden;
  if (document.activeElement !== byId("text")) byId(typing ? "text" : "messages").focus({ preventScroll: true });
}

export function onText(send) {
  byId("say").addEventListener("submit", (event) => {
    event.preventDefault();
    const text = byId("text").value.trim();
    byId("text").value = "";
    if (text) send(text);
  });
}

// Kept for as long as the tab is open. A browser may refuse that to an embedded page.
export const memory = {
  get(name) {
    try { return JSON.parse(sessionStorage.getItem(name)); } catch { return null; }
  },
  set(name, value) {
    try { sessionStorage.setItem(name, JSON.stringify(value)); } catch { /* it lasts until a reload */ }
  },
};

// Takes NAME=VALUE pairs out of the address. URLSearchParams would turn a + into a space.
export function takeHash() {
  const decoded = (text) => { try { return decodeURIComponent(text); } catch { return text; } };
  const pairs = [...location.hash.matchAll(/[#&](\w+)=([^&]*)/g)];
  if (pairs.length) history.replaceState(null, "", location.pathname + location.search);
  return Object.fromEntries(pairs.map(([, name, value]) => [name, decoded(value)]));
}

// Its status is 0 if no answer came.
export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function send(method, path, { body, token, key, seconds = 70 } = {}) {
  const headers = {
    "Content-Type": "application/json",
    ...(token && { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}` }),
    ...(key && { "Idempotency-Key": key }),
  };
  const request = { method, headers, body: body && JSON.stringify(body), signal: AbortSignal.timeout(1000 * seconds) };
  const response = await fetch(path, request).catch(() => null);
  if (!response) throw new Failure(0, "The server could not be reached.");
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Failure(response.status, detail ?? "The server had a problem.");
}

export async function call(method, path, options) {
  const response = await send(method, path, options);
  if (response.status === 204) return null;
  return response.json().catch(() => Promise.reject(new Failure(0, "The answer was cut short.")));
}
