// The list of recent visits.

import { $, element, setBadge } from "./dom.js";
import { time, VISIT } from "./words.js";

let drawn;

export function showRecent(visits, currentId, onChoose) {
  const wanted = JSON.stringify([visits, currentId]);
  if (wanted === drawn) return;
  drawn = wanted;
  const focused = document.activeElement?.id;
  $("no-visits").hidden = visits.length > 0;
  $("visits").replaceChildren(...visits.map((visit) => row(visit, visit.id === currentId, onChoose)));
  if (focused?.startsWith("visit-")) $(focused)?.focus({ preventScroll: true });
}

function row(visit, isCurrent, onChoose) {
  const properties = { id: `visit-${visit.id}`, ariaCurrent: String(isCurrent) };
  return element("li", {}, element("button", { ...properties, onclick: () => onChoose(visit) },
    element("bdi", {}, visit.person ?? "Unknown ID"),
    setBadge(element("span", { className: "badge" }), VISIT[visit.state]),
    element("bdi", { className: "muted small" }, visit.purpose ?? "Walked up"),
    element("span", { className: "muted small" }, `${visit.counter} · ${time(visit.updated)}`)));
}
