// The form that looks a customer up and sends a request to a counter.

import { post } from "./api.js";
import { askForPlace, attachStored, clearAttachment, documentFields, setUpAttachment } from "./attachment.js";
import { clearChoices, customer, forgetCustomer, lookUp, setUpCustomer, signer, typedId } from "./customer.js";
import { $, attempt, setBadge } from "./dom.js";
import { COUNTER } from "./words.js";

const TYPING_PAUSE_MS = 200;

let counters; // null while the server does not answer
let busyCounter;
let typing;
let draftHasAnId; // whether the purpose and document were entered under an ID
let idWasSent;
// Kept until the server has answered, so that sending again after a lost answer asks only once.
let idempotencyKey;

export function setUpForm(staff, { onNewId, onSending, onSent }) {
  counters = busyCounter = draftHasAnId = idWasSent = undefined;
  $("ask").oninput = () => {
    idempotencyKey = crypto.randomUUID();
    $("ask-error").textContent = "";
  };
  setUpAttachment();
  setUpCustomer(staff, async (path, fields) => {
    onSending();
    onSent(await post(path, { counter: $("counter").value, ...fields }));
  });
  $("purpose").oninput = $("document").oninput = $("person").onchange = () => {
    draftHasAnId = Boolean(typedId());
  };
  $("person").oninput = () => {
    if (draftHasAnId) clearDraft(); // a new customer starts with a clean form
    draftHasAnId = idWasSent = false;
    forgetCustomer();
    onNewId();
    clearTimeout(typing);
    typing = setTimeout(lookUp, TYPING_PAUSE_MS);
  };
  // A scan must replace an ID that was found or sent, and not be added to its end.
  $("person").onmousedown = (event) => {
    if (!customer && !idWasSent) return;
    event.preventDefault(); // The browser would undo the selection after the click.
    selectId();
  };
  // A card reader ends the ID with Enter, which must not send the request.
  $("person").onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    $("purpose").focus();
  };
  $("counter").onchange = () => {
    localStorage.setItem("counter", $("counter").value);
    showCounters({});
  };
  $("ask").onsubmit = (event) => {
    event.preventDefault();
    draftHasAnId = idWasSent = true;
    // The next card that is scanned then replaces the ID, and does not land in the purpose.
    selectId();
    attempt($("send"), $("ask-error"), async () => {
      onSending();
      onSent(await send());
    });
  };
}

function selectId() {
  $("person").focus();
  $("person").select();
}

function clearDraft() {
  $("purpose").value = "";
  clearAttachment();
  clearChoices();
}

// Leaves the form waiting for the next signer's ID, with this visit's purpose and document.
export async function askAnotherSigner(visit) {
  clearDraft();
  $("person").value = "";
  forgetCustomer();
  draftHasAnId = false;
  $("person").focus();
  await attachStored(visit.document);
  $("purpose").value = visit.purpose;
}

async function send() {
  const key = idempotencyKey;
  const request = { counter: $("counter").value, purpose: $("purpose").value, ...signer(), ...await documentFields() };
  // A new key means that the teller has typed since, so the form is no longer this request's.
  const isUnchanged = () => key === idempotencyKey;
  try {
    const visit = await post("/requests", request, { "Idempotency-Key": key });
    if (isUnchanged()) clearDraft();
    idempotencyKey = crypto.randomUUID();
    return visit;
  } catch (error) {
    if (error.code === "no_place" && isUnchanged() && await askForPlace(error.message)) return send();
    throw error;
  }
}

// `busy` names the counter that the panel is waiting for, which the last poll may not know yet.
export function showCounters(news) {
  ({ counters = counters, busy: busyCounter = busyCounter } = news);
  if (counters) offerCounters(counters.map((counter) => counter.name));
  const { name, state } = counters?.find((counter) => counter.name === $("counter").value) ?? {};
  $("counter-badge").hidden = !state;
  if (state) setBadge($("counter-badge"), COUNTER[state === "ready" && name === busyCounter ? "busy" : state]);
}

function offerCounters(names) {
  const select = $("counter");
  if (select.dataset.names === JSON.stringify(names)) return;
  select.dataset.names = JSON.stringify(names);
  const chosen = select.value || localStorage.getItem("counter");
  const options = names.map((name) => new Option(name, name, false, name === chosen));
  // Among several, none is assumed: the purpose would show on another customer's screen.
  if (names.length !== 1) options.unshift(new Option(names.length ? "Choose…" : "Start a kiosk first", ""));
  select.replaceChildren(...options);
}
