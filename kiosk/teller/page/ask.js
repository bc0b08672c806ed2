// The form that looks a customer up and sends a request to a counter.

import { get, personPath, post } from "./api.js";
import { $, attempt, setBadge, setText } from "./dom.js";
import { COUNTER, standing } from "./words.js";

const TYPING_PAUSE_MS = 200;

let isAdmin = false;
let counters = [];
let typing;
// Kept until the server has answered, so that sending again after a lost answer asks only once.
let idempotencyKey = crypto.randomUUID();

const typedId = () => $("person").value.trim();
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

export const chosenCounter = () => $("counter").value;

export function setUpAsking(staff, onSent) {
  isAdmin = staff.role === "admin";
  $("ask").oninput = () => {
    idempotencyKey = crypto.randomUUID();
    $("ask-error").textContent = "";
  };
  $("person").oninput = () => {
    showStanding(undefined);
    clearTimeout(typing);
    typing = setTimeout(lookUp, TYPING_PAUSE_MS);
  };
  // A card reader ends the ID with Enter, which must not send the request.
  $("person").onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    $("purpose").focus();
  };
  $("counter").onchange = () => {
    localStorage.setItem("counter", chosenCounter());
    showCounters(counters);
  };
  $("unlock").onclick = () => attempt($("unlock"), $("ask-error"), async () => {
    await post(`${personPath(typedId())}/unlock`);
    await lookUp();
    $("purpose").focus();
  });
  $("ask").onsubmit = (event) => {
    event.preventDefault();
    attempt($("send"), $("ask-error"), async () => onSent(await send()));
  };
}

async function send() {
  const request = { counter: chosenCounter(), person: typedId(), purpose: $("purpose").value };
  const [file] = $("document").files;
  if (file) {
    const digest = await crypto.subtle.digest("SHA-256", await file.arrayBuffer());
    request.document_sha256 = hex(new Uint8Array(digest));
  }
  const visit = await post("/requests", request, { "Idempotency-Key": idempotencyKey });
  idempotencyKey = crypto.randomUUID();
  $("purpose").value = $("document").value = "";
  return visit;
}

export async function lookUp() {
  const id = typedId();
  if (!id) return;
  const person = await get(personPath(id)).catch((error) => (error.status === 404 ? null : undefined));
  if (id === typedId()) showStanding(person);
}

// Null is an ID that is not enrolled, and undefined one that has no answer yet.
function showStanding(person) {
  $("standing-badge").hidden = person === undefined;
  setBadge($("standing-badge"), standing(person));
  setText($("standing-name"), person?.name ?? "");
  $("unlock").hidden = !(isAdmin && person?.status === "locked");
}

export function showCounters(latest) {
  const names = latest.map((counter) => counter.name);
  if (!$("counter").length || String(names) !== String(counters.map((counter) => counter.name))) {
    const chosen = chosenCounter() || localStorage.getItem("counter");
    const options = names.map((name) => new Option(name, name, false, name === chosen));
    // Among several, none is assumed: the purpose would show on another customer's screen.
    if (names.length !== 1) options.unshift(new Option(names.length ? "Choose…" : "Start a kiosk first", ""));
    $("counter").replaceChildren(...options);
  }
  counters = latest;
  const state = counters.find((counter) => counter.name === chosenCounter())?.state;
  $("counter-badge").hidden = !state;
  if (state) setBadge($("counter-badge"), COUNTER[state]);
}
