// Each chart writes its controls into an unseen mark, and takes new values from an event. See charts/drag.py.

/** For each token, the opening of a link that this tab has already taken in. */
const openings = {};
const lastSeen = new WeakMap();
const unsaved = {};
let saving;

const marks = () => [...document.querySelectorAll(".state_marks text")];

/** A part is some controls that a link holds under one name. */
function partsOf(mark) {
  return mark.textContent.split(";").filter(Boolean).map((text) => {
    const [name, token, values] = text.split("|");
    const [key, opening] = token.split(":");
    return {name, token, key, opening, values: values.replaceAll("Infinity", "inf")};
  });
}

function setPart(token, values) {
  const numbers = values.replaceAll("inf", "Infinity").split(",").map(Number);
  dispatchEvent(new CustomEvent("setpart", {detail: {token, values: numbers}}));
}

/** A part that has just been drawn gets the values kept for it. One that has moved is kept. */
function followCharts() {
  for (const mark of marks()) {
    const before = lastSeen.get(mark) ?? {};
    const parts = partsOf(mark);
    lastSeen.set(mark, Object.fromEntries(parts.map((part) => [part.token, part.values])));
    for (const {name, token, key, opening, values} of parts) {
      if (before[token] === values) continue;
      if (name === "shown") showAnswers(mark, key, values, token in before && tab.guesses[key] !== values);
      const kept = tab.guesses[key];
      if (token in before) {
        // A guess on a visitor's table, and what a lecturer has revealed, go with the tab.
        if (kept !== values && !key.startsWith("~")) unsaved[key] = values;
        tab.guesses[key] = values;
      } else if (opening && openings[key] !== opening) {
        openings[key] = opening;
        tab.guesses[key] = values;
      } else if (typeof kept === "string" && kept !== values && kept.split(",").length === values.split(",").length) {
        setPart(token, kept);
      }
      // Not during a drag, where it would cost frames.
      clearTimeout(saving);
      saving = setTimeout(saveGuesses, 120);
    }
    if (parts.some(({token}) => !(token in before))) fitAsItSettles();
  }
}

const answerStyle = document.head.appendChild(document.createElement("style"));

/** The page's answers are in containers that are named after the chart's key. */
function showAnswers(mark, key, isShown, isNews) {
  mark.closest(".stVegaLiteChart").dataset.shown = isShown;
  const name = `st-key-held-${key.replace(/\W/g, "_")}-`;
  const rule = `#root [class*="${name}"], #root div:has(> [class*="${name}"]) {display: flex} .lab-reveal {visibility: hidden}`;
  answerStyle.textContent = isShown === "1" ? rule : "";
  if (isNews) document.querySelector(".st-key-verdict")?.scrollIntoView({block: "nearest", behavior: "smooth"});
}

/** What stands above a chart goes on changing for a moment, as the last step leaves and widgets load. */
function fitAsItSettles() {
  const fit = () => view && marks().forEach(fitToWindow);
  fit();
  for (const wait of [150, 400, 1200]) setTimeout(fit, wait);
}

/** Tell a chart that starts in the window's upper part how much height it can have without scrolling. */
function fitToWindow(mark) {
  const chart = mark.closest(".stVegaLiteChart");
  const height = (element) => element?.getBoundingClientRect().height ?? 0;
  const top = chart.getBoundingClientRect().top + main().scrollTop;
  const below = height(chart.querySelector("form")) + (view.presenting ? height(document.querySelector(".st-key-footer")) : 0);
  dispatchEvent(new CustomEvent("setroom", {detail: top < 0.6 * innerHeight ? innerHeight - top - below - 14 : 0}));
}

function saveGuesses() {
  const moved = Object.entries(unsaved);
  if (moved.length) {
    remember((kept) => {
      for (const [key, values] of moved) {
        // The latest go last, since the earliest are the first to be dropped.
        delete kept.guesses[key];
        delete unsaved[key];
        kept.guesses[key] = values;
      }
    });
  }
  save("sessionStorage", tab);
  writeAddress();
}

function reveal() {
  for (const part of marks().flatMap(partsOf)) {
    if (part.name === "shown") setPart(part.token, "1");
  }
}
