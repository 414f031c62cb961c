// What the visitor's browser keeps. docs/storage.md has the format. The files of this folder make one module.

const STORAGE_KEY = "likelihood-lab";
const STORAGE_VERSION = 1;
const MOST_GUESSES = 500;

const blank = () => ({version: STORAGE_VERSION, solved: [], values: {}, guesses: {}});
let canRemember = true;

function load(area) {
  try {
    const kept = JSON.parse(window[area].getItem(STORAGE_KEY)) ?? {};
    const sound = Object.entries(blank()).filter(([part, empty]) => kept[part]?.constructor !== empty.constructor);
    return {...kept, ...Object.fromEntries(sound)};
  } catch {
    return blank();
  }
}

function save(area, kept) {
  try {
    window[area].setItem(STORAGE_KEY, JSON.stringify(kept));
  } catch {
    canRemember = false;
  }
}

/** Change what lasts. It is read afresh each time, since other tabs write it too. */
function remember(change) {
  const kept = load("localStorage");
  // A later release has written it, and this one would spoil it.
  if (kept.version > STORAGE_VERSION) return;
  change(kept);
  kept.guesses = Object.fromEntries(Object.entries(kept.guesses).slice(-MOST_GUESSES));
  save("localStorage", kept);
}

const returning = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
const earlier = load("sessionStorage");
/** This tab's view. It starts from what lasts, and also holds what links have lent. A reload finds it whole. */
let tab = returning && earlier.loans ? earlier : {...load("localStorage"), seat: earlier.seat};
/** Whether the address came from outside, and so wins over what is kept. */
let isLink = !(returning && earlier.loans);

/** Take in Python's copy. Only what has changed goes on to last, so that one tab does not undo another. */
function keep(data) {
  const changed = Object.entries(data.values).filter(([name, text]) => tab.values[name] !== text);
  const solved = data.solved.filter((name) => !tab.solved.includes(name));
  if (changed.length || solved.length) {
    remember((kept) => {
      Object.assign(kept.values, Object.fromEntries(changed));
      kept.solved = [...new Set([...kept.solved, ...solved])].sort();
    });
  }
  const {values, loans, presenting, seat} = data;
  Object.assign(tab, {values, loans, presenting, seat, solved: data.solved});
  save("sessionStorage", tab);
}

function startAgain() {
  tab = {...blank(), seat: tab.seat};
  save("localStorage", blank());
}
