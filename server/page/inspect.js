// The belief, and each action's value.
import { byId, element, percent, styled } from "./talk.js";

function row(label, marks, figure, className = "") {
  const track = element("span", "track", ...marks);
  return element("div", `row ${className}`, element("span", "label", label), track, element("span", "figure", figure));
}

const mark = (className, style) => styled(element("span", className), style);

function showBelief({ belief = {}, excluded = [] }) {
  const rows = Object.entries(belief).flatMap(([slot, values]) => {
    const heard = Object.entries(values).map(([value, p]) =>
      row(value === "dontcare" ? "any" : value, [mark("bar", { width: percent(p) })], p.toFixed(2)));
    const ruledOut = excluded.filter(([other]) => other === slot).map(([, value]) => element("p", "hint", `but not ${value}`));
    const lines = [...heard, ...ruledOut];
    return lines.length ? [element("div", "slot", slot), ...lines] : [];
  });
  byId("belief").replaceChildren(...(rows.length ? rows : [element("p", "hint", "Nothing yet.")]));
}

function showActions({ estimates = {}, action }) {
  const ranked = Object.entries(estimates).sort(([, a], [, b]) => b.mean - a.mean);
  const low = Math.min(...ranked.map(([, x]) => x.mean - x.deviation)) - 0.5;
  const span = Math.max(...ranked.map(([, x]) => x.mean + x.deviation)) + 0.5 - low;
  const rows = ranked.map(([name, { mean, deviation }]) => {
    const band = mark("band", { left: percent((mean - deviation - low) / span), width: percent((2 * deviation) / span) });
    const dot = mark("dot", { left: percent((mean - low) / span) });
    return row(name.replaceAll("_", " "), [band, dot], `${mean.toFixed(1)} ± ${deviation.toFixed(1)}`, name === action ? "chosen" : "");
  });
  byId("actions").replaceChildren(...(rows.length ? rows : [element("p", "hint", "No learnt choice was made in this turn.")]));
}

export function inspect(reply) {
  showBelief(reply);
  showActions(reply);
}
