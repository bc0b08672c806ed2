// The panel that shows one visit, and takes the teller's decision on it.

import { download, get, personPath, post } from "./api.js";
import { $, attempt, element } from "./dom.js";
import { time, VISIT } from "./words.js";

const WAIT_SECONDS = 10;

export let shown = null;
export let lastShown = null;

export const needsTheTeller = () => ["waiting", "see_staff"].includes(shown?.state);

export function setUpResult(onChange) {
  const action = (id, job) => {
    $(id).onclick = () => attempt($(id), $("visit-error"), async () => {
      await job(shown);
      onChange();
    });
  };
  const decide = (accept) => async (visit) =>
    update(await post(`/visits/${visit.id}/decision`, { accept }));
  action("accept", decide(true));
  action("decline", decide(false));
  action("cancel", async (visit) => update(await post(`/requests/${visit.id}/cancel`)));
  action("receipt", saveReceipt);
  action("close", () => show(null));
}

// News of the visit on show. A slow poll must not undo a later answer.
export function update(visit) {
  const progress = ({ state }) => ({ waiting: 0, refused: 0, see_staff: 1 })[state] ?? 2;
  if (visit.id !== shown?.id || JSON.stringify(visit) === JSON.stringify(shown)) return;
  if (progress(visit) >= progress(shown)) show(visit);
}

// The poll would bring the verdict too, but up to a whole turn later.
export async function awaitVerdict(id) {
  while (shown?.id === id && shown.state === "waiting") {
    update(await get(`/requests/${id}?wait=${WAIT_SECONDS}`));
  }
}

export function show(visit) {
  shown = visit;
  lastShown = visit ?? lastShown;
  $("no-visit").hidden = Boolean(visit);
  $("visit").hidden = !visit;
  $("visit-error").textContent = "";
  for (const image of $("pictures").querySelectorAll("img")) URL.revokeObjectURL(image.src);
  $("pictures").replaceChildren();
  if (!visit) return;

  const { label, tone, explain } = VISIT[visit.state];
  $("verdict").dataset.tone = tone;
  $("headline").textContent = label;
  $("explanation").textContent = explain(visit);
  const reasons = visit.person && visit.last_try?.accepted === false ? visit.last_try.reasons : [];
  $("reasons").replaceChildren(...reasons.map((reason) => element("li", {}, reason)));
  $("accept").hidden = true; // until there is something to look at
  $("decline").hidden = visit.state !== "see_staff";
  $("cancel").hidden = visit.state !== "waiting";
  $("receipt").hidden = !visit.asked_by || visit.state === "waiting";
  const origin = visit.asked_by ? `Asked by ${visit.asked_by}` : "Walked up";
  $("origin").textContent = `${origin} · ${visit.counter} · ${time(visit.updated)}`;
  showFacts(visit);
  showPerson(visit).catch((error) => {
    if (visit === shown) $("visit-error").textContent = error.message;
  });
}

function showFacts(visit, name) {
  const facts = {
    Customer: name,
    ID: visit.person ?? "Not enrolled",
    "Signing for": visit.purpose,
    Document: visit.document_sha256 && `${visit.document_sha256.slice(0, 12)}…`,
    "Signed with": visit.last_try?.signed_with === "mouse" && "A mouse",
  };
  const fact = ([title, text]) =>
    element("div", {}, element("dt", {}, title), element("dd", { dir: "auto" }, text));
  $("facts").replaceChildren(...Object.entries(facts).filter(([, text]) => text).map(fact));
}

async function showPerson(visit) {
  if (!visit.person) return;
  const [person, figures] = await Promise.all([get(personPath(visit.person)), pictures(visit)]);
  if (visit !== shown) return;
  showFacts(visit, person.name);
  $("accept").hidden = visit.state !== "see_staff";
  $("pictures").replaceChildren(...figures.filter(Boolean).map(({ blob, alt, caption }) =>
    element("figure", {},
      element("figcaption", { hidden: !caption }, alt),
      element("img", { src: URL.createObjectURL(blob), alt }))));
}

async function pictures(visit) {
  const picture = (name, alt, caption) => download(`/visits/${visit.id}/${name}.png`).then(
    (blob) => ({ blob, alt, caption }),
    (error) => (error.status === 404 ? null : Promise.reject(error)));
  if (!visit.last_try) return [];
  const signature = () => picture("signature", "This signature", true);
  if (visit.last_try.accepted) return [await signature()];
  const comparison = await picture("comparison", "The nearest reference beside this signature");
  return comparison ? [comparison] : Promise.all([picture("reference", "Reference", true), signature()]);
}

async function saveReceipt(visit) {
  const href = URL.createObjectURL(await download(`/requests/${visit.id}/receipt`));
  element("a", { href, download: `receipt-${visit.id}.json` }).click();
  URL.revokeObjectURL(href);
}
