// Signing in, and keeping the desk up to date.

import { get, token } from "./api.js";
import { chosenCounter, lookUp, setUpAsking, showCounters } from "./ask.js";
import { $, attempt, setText } from "./dom.js";
import { showRecent } from "./recent.js";
import { awaitVerdict, lastShown, needsTheTeller, setUpResult, show, shown, update } from "./result.js";

const POLL_MS = 700;

let visits = null;

const folded = (name) => name.normalize("NFKC").trim().toLowerCase();

function signOut() {
  token.forget();
  location.reload(); // so that no customer is left in the page
}

function choose(visit) {
  show(visit);
  showVisits();
}

const showVisits = () => showRecent(visits ?? [], shown?.id, choose);

async function refresh() {
  const [counters, latest] = await Promise.all([get("/counters"), get("/visits"), lookUp()]);
  showCounters(counters);
  if (shown) {
    update(latest.find((visit) => visit.id === shown.id) ?? await shownVisit());
  }
  // A customer who walks up opens the panel, but never from under a teller who is using it.
  const isNews = ({ id, state }) => ![...visits, lastShown].some((old) => old?.id === id && old.state === state);
  const news = visits && latest.find((visit) => visit.counter === chosenCounter() && isNews(visit));
  if (news && news.id !== shown?.id && !needsTheTeller()) show(news);
  visits = latest;
  showVisits();
}

// It has dropped out of the list: pushed down by others, or erased with its person.
async function shownVisit() {
  const { id } = shown;
  return get(`/visits/${id}`).catch((error) => {
    if (error.status !== 404) throw error;
    if (shown?.id === id) show(null);
    return { id };
  });
}

async function keepRefreshing() {
  let trouble = "";
  try {
    await refresh();
  } catch (error) {
    if (error.status === 401) return signOut();
    trouble = `${error.message} What you see may be out of date.`;
  }
  setText($("trouble"), trouble);
  $("trouble").hidden = !trouble;
  if (trouble) $("counter-badge").hidden = true;
  setTimeout(keepRefreshing, POLL_MS);
}

function openDesk(staff) {
  $("sign-in").reset();
  $("sign-in").hidden = true;
  $("account").hidden = $("desk").hidden = false;
  $("staff").textContent = `${staff.name} (${staff.role})`;
  $("sign-out").onclick = signOut;
  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target.matches("input")) return;
    event.preventDefault();
    $("person").focus();
    $("person").select();
  };
  setUpAsking(staff, (visit) => {
    choose(visit);
    awaitVerdict(visit.id).catch(() => {}); // the poll tells of any trouble
  });
  // The last customer's "Accepted" must not stand beside the next one's ID.
  $("person").addEventListener("input", () => needsTheTeller() || choose(null));
  setUpResult(showVisits);
  $("person").focus();
  keepRefreshing();
}

$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  attempt($("sign-in").querySelector("button"), $("sign-in-error"), async () => {
    const secret = $("token").value.trim();
    const staff = await get("/me", { secret });
    if (folded(staff.name) !== folded($("name").value)) {
      throw new Error("That token belongs to another name.");
    }
    token.set(secret);
    openDesk(staff);
  });
};

const staff = token.get() && await get("/me").catch(() => null);
if (staff) {
  openDesk(staff);
} else {
  $("sign-in").hidden = false;
  $("name").focus();
}
