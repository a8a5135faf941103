// The operator's page.
import { button, byId, call, element, memory, onClick, percent, send, styled, takeHash } from "./talk.js";

const DAY = 86_400_000;
const LATEST_VERSIONS = 15;
let token = takeHash().secret ?? memory.get("gpdial-secret");
let searched = {};

const api = (method, path, body) => call(method, `admin/${path}`, { body, token });
const count = (number) => number.toLocaleString("en");
const whole = (share) => `${Math.round(100 * share)}%`;
const success = (x) => (x ? `${whole(x.share)} (${Math.round(100 * x.low)}–${whole(x.high)})` : "–");
const perDialogue = ({ turns, dialogues }) => (dialogues ? (turns / dialogues).toFixed(1) : "–");
const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

// Runs an action, and says what came of it.
const attempt = (action) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  try {
    byId("status").textContent = (await action()) ?? "";
  } catch ({ status, message }) {
    const locked = status === 401;
    byId("status").textContent = locked ? (token ? "That secret is not right." : "") : message;
    if (locked) setLocked(true);
  }
};

function setLocked(locked) {
  byId("unlock").hidden = !locked;
  for (const id of ["report", "days", "download"]) byId(id).hidden = locked;
  memory.set("gpdial-secret", locked ? null : token);
  if (locked) byId("secret").focus();
}

function fill(id, label, headings, rows, empty = "") {
  const line = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const table = element("table", "", element("thead", "", line("th", headings)), element("tbody", "", ...rows.map((cells) => line("td", cells))));
  const box = Object.assign(element("div", "scroller", table), { tabIndex: 0, role: "group", ariaLabel: label });
  byId(id).replaceChildren(rows.length ? box : element("p", "hint", empty));
}

function showFigures({ total, days }) {
  const tiles = [
    ["Dialogues", count(total.dialogues)],
    [`Success, of ${count(total.rated)} rated`, success(total.success)],
    ...(total.judged ? [[`Success, of ${count(total.judged)} judged`, success(total.judged_success)]] : []),
    ["Turns a dialogue", perDialogue(total)],
    ["Bookings", count(total.bookings)],
  ];
  byId("totals").replaceChildren(...tiles.map(([label, figure]) => element("div", "", element("dt", "", label), element("dd", "", figure))));
  const length = Number(byId("days").value);
  const dates = Array.from({ length }, (_, n) => new Date(Date.now() - (length - 1 - n) * DAY).toISOString().slice(0, 10));
  const counts = dates.map((date) => days.find(({ day }) => day === date)?.dialogues ?? 0);
  const most = Math.max(...counts);
  const bars = counts.map((n, at) => Object.assign(styled(element("span"), { height: percent(n / (most || 1)) }), { title: `${dates[at]}: ${count(n)}` }));
  const axis = element("p", "hint axis", ...[dates[0], `at most ${count(most)}`, dates.at(-1)].map((text) => element("span", "", text)));
  byId("chart").replaceChildren(element("div", "bars", ...bars), axis);
  byId("chart").ariaLabel = `Up to ${count(most)} dialogues a day. The table below has each day.`;
  const rows = days.toReversed().map((x) => [x.day, count(x.dialogues), success(x.success), perDialogue(x), count(x.bookings)]);
  fill("daily", "Days", ["Day", "Dialogues", "Rated success", "Turns", "Bookings"], rows, "There are none yet.");
}

const change = (path, body, done, heading) => attempt(async () => {
  await api("POST", path, body());
  await load();
  byId(heading).focus({ preventScroll: true });
  return done;
});

const searchFor = (words) => button("link", attempt(() => (byId("search").focus(), find((byId("search").value = words)))), words);

function teaching({ domain, words, meaning }, choices = []) {
  const options = choices.map(({ label }, at) => new Option(label, at, false, label === meaning));
  const select = Object.assign(element("select", "", new Option("Choose…", ""), ...options), { required: true, ariaLabel: `What ${words} means` });
  const teach = Object.assign(element("button", "", "Teach"), { ariaLabel: `Teach ${words}` });
  const form = element("form", "teaching", select, teach);
  const taught = () => ({ domain, words, slot: choices[select.value].slot, value: choices[select.value].value });
  form.addEventListener("submit", change("synonyms", taught, `The bot now knows "${words}".`, "unheard-title"));
  return choices.length > 0 && form;
}

function showWords({ unheard, unmet, synonyms, meanings }) {
  const rows = unheard.map((x) => [searchFor(x.words), count(x.dialogues), teaching(x, meanings[x.domain])]);
  fill("unheard", "Words", ["Words", "Dialogues", "Meaning"], rows, "There are none.");
  fill("synonyms", "Synonyms", ["Taught", "Meaning", "Undo"], synonyms.map(({ domain, words, slot, value }) => [
    words,
    value ? `${slot}: ${value}` : `the column ${slot}`,
    button("", change("synonyms", () => ({ domain, words }), `"${words}" is taken back.`, "unheard-title"), "Remove"),
  ]));
  fill("unmet", "Wishes", ["Wishes", "Dialogues"], unmet.map((x) => [x.words, count(x.dialogues)]), "There are none.");
}

function showVersions({ versions }) {
  const goBack = ({ version }) => {
    const go = change("rollback", () => ({ version }), `Version ${version} serves again.`, "versions-title");
    return button("", () => confirm(`Go back to version ${version}, and leave out all outcomes since?`) && go(), "Go back");
  };
  byId("versions-section").hidden = !versions.length;
  const shown = versions.filter((x, at) => at < LATEST_VERSIONS || x.kept);
  fill("versions", "Versions", ["Version", "Made", "Served", "Live success", "Simulated gain", "Note", "State"], shown.map((x) => [
    x.version, moment(x.made), count(x.served), success(x.success), x.simulated?.toFixed(2) ?? "–",
    element("span", x.kind === "held back" ? "misses" : "", x.kind === "learnt" ? `Learnt up to outcome ${x.learnt_to}.` : x.reason),
    x.serving ? element("strong", "", "Serving") : x.kept && x.kind !== "held back" ? goBack(x) : x.kind,
  ]));
}

function transcript({ id, time, user, turns, bookings, success: rating, outcome, opening }) {
  const facts = [moment(time), user, `${turns} turn${turns > 1 ? "s" : ""}`, bookings && "booked", { true: "rated good", false: "rated bad" }[rating], outcome && `outcome ${outcome}`];
  const body = element("div", "transcript");
  const made = element("details", "", element("summary", "", element("span", "", opening), element("span", "hint", facts.filter(Boolean).join(" · "))), body);
  const forget = attempt(async () => {
    const { left } = await api("DELETE", `dialogues/${id}`);
    made.remove();
    return ["It is deleted.", ...left].join(" ");
  });
  made.addEventListener("toggle", attempt(async () => {
    const lines = (await api("GET", `dialogues/${id}`)).flatMap((x) => [
      x.user !== null && element("div", "message user", x.user, element("small", "", x.heard[0]?.[0])),
      element("div", "message system", x.system, x.action && element("small", "", `turn ${x.number}: ${x.action}`)),
    ]);
    body.replaceChildren(...lines.filter(Boolean), element("p", "hint", id), button("", () => confirm("Delete this dialogue for good?") && forget(), "Delete"));
  }), { once: true });
  return made;
}

async function find(search, before) {
  const found = await api("GET", `dialogues?${new URLSearchParams({ search, ...(before && { before }) })}`);
  if (!before) byId("dialogues").replaceChildren(found.length ? "" : element("p", "hint", "None was found."));
  byId("dialogues").append(...found.map(transcript));
  searched = { search, before: found.at(-1)?.started };
  byId("older").hidden = found.length < 25;
}

async function load() {
  const report = await api("GET", `report?days=${byId("days").value}`);
  setLocked(false);
  for (const show of [showFigures, showWords, showVersions]) show(report);
}

const open = attempt(async () => {
  await load();
  await find(byId("search").value);
});

byId("unlock").addEventListener("submit", (event) => {
  token = byId("secret").value.trim();
  open(event);
});
byId("days").addEventListener("change", attempt(load));
byId("find").addEventListener("submit", attempt(() => find(byId("search").value)));
onClick(byId("older"), attempt(() => find(searched.search, searched.before)));
onClick(byId("download"), attempt(async () => {
  const response = await send("GET", `admin/turns.csv?days=${byId("days").value}`, { token, seconds: 3600 });
  Object.assign(element("a"), { href: URL.createObjectURL(await response.blob()), download: "turns.csv" }).click();
}));
if (token) open();
else setLocked(true);
