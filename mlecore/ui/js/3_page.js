// The exchange with Python, and the address, history, focus and scroll that follow from it.

/** What Python last said, once it has heard what this tab keeps. */
let view = null;
let session = null;
let hellos = 0;
let freshStarts = 0;
/** The page and step of the history entry that is showing. */
let entry = null;
let wantedScroll = returning;

const main = () => document.querySelector("[data-testid=stMain]");

function setView(data) {
  view = data;
  document.documentElement.dataset.kept = view ? "yes" : "no";
}

export default function ({data, setTriggerValue}) {
  if (data.session !== session) {
    isLink &&= session === null;
    [session, freshStarts] = [data.session, data.freshStarts];
    hellos += 1;
  }
  if (data.heard !== hellos) {
    setView(null);
    const step = new URLSearchParams(location.search).get("step");
    const solved = [...tab.solved, ...load("localStorage").solved];
    setTriggerValue("hello", {...tab, guesses: null, scroll: null, solved, step, isLink, number: hellos});
    return;
  }
  if (data.freshStarts !== freshStarts) startAgain();
  [freshStarts, isLink] = [data.freshStarts, false];
  const wasPresenting = tab.presenting;
  keep(data);
  setView(data);
  arrive();
  followCharts();
  if (wasPresenting !== data.presenting) fitAsItSettles();
  sayIfForgetful();
}

function arrive() {
  const isNewStep = entry?.page === view.page && entry.step !== view.step;
  if (isNewStep) {
    history.pushState({}, "", location.href);
    // A learner who pressed Next is at the foot of the page, and one who used the row of steps should stay in it.
    if (!document.activeElement.closest(".st-key-steps [role=radiogroup]")) focusOnStep();
  }
  if (wantedScroll) scrollBack(tab.scroll?.[view.page] ?? 0);
  [entry, wantedScroll] = [{page: view.page, step: view.step}, false];
  writeAddress();
}

/** The address is the share link. Python knows all of it but the charts' latest values. */
function writeAddress() {
  if (!view || document.querySelector("[data-test-script-state=rerunRequested]")) return;
  const query = new URLSearchParams(view.query);
  for (const {name, values} of marks().flatMap(partsOf)) {
    if (query.has(name)) query.set(name, values);
  }
  const search = query.size ? `?${query}`.replaceAll("%2C", ",") : "";
  if (search === location.search) return;
  history.replaceState(history.state, "", location.pathname + search + location.hash);
  // Community Cloud shows the app in a frame, and copies this into the address bar.
  if (parent !== window) parent.postMessage({stCommVersion: 1, type: "SET_QUERY_PARAM", queryParams: search}, origin);
}

function focusOnStep() {
  const step = document.querySelector(".st-key-step");
  step?.setAttribute("tabindex", "-1");
  step?.focus({preventScroll: true});
  main().scrollTo(0, 0);
}

/** The page goes on growing for a moment, as its charts are drawn. */
function scrollBack(top) {
  const until = performance.now() + 1500;
  let isWanted = true;
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => (isWanted = false), {once: true});
  (function again() {
    if (!isWanted || performance.now() > until) return;
    main().scrollTo(0, top);
    if (top) requestAnimationFrame(again);
  })();
}

let hasSaid = false;
function sayIfForgetful() {
  if (canRemember || hasSaid) return;
  hasSaid = true;
  const note = Object.assign(document.createElement("p"), {className: "lab-forgetful", role: "status"});
  note.textContent = "This browser does not let the app remember your place or progress, so they last for this visit only.";
  const close = Object.assign(document.createElement("button"), {textContent: "OK", onclick: () => note.remove()});
  note.append(close);
  document.querySelector("[data-testid=stApp]").append(note);
}

// Streamlit reruns the page, and the answer to that is the moment to say which step is wanted.
addEventListener("popstate", () => {
  if (view && location.hash && location.search === lastSearch) return;
  hellos += 1;
  [entry, wantedScroll] = [null, true];
  setView(null);
});
let lastSearch = location.search;
addEventListener("click", () => (lastSearch = location.search), true);
addEventListener("scroll", ({target}) => {
  const isSettled = document.querySelector("[data-test-script-state=notRunning]");
  if (view && isSettled && target === main()) tab.scroll = {...tab.scroll, [view.page]: target.scrollTop};
}, true);
addEventListener("resize", fitAsItSettles);
addEventListener("pagehide", () => view && saveGuesses());
new MutationObserver(() => view && followCharts()).observe(document.body, {childList: true, subtree: true});
