// A term explains itself in place. Its link carries the definition, and leads to the glossary only without this.

/** A note beside an element, until the visitor moves on. */
function popUp(anchor, ...content) {
  document.querySelector(".lab-term")?.remove();
  const note = Object.assign(document.createElement("div"), {className: "lab-term", popover: "auto", role: "status"});
  note.append(...content);
  const app = document.querySelector("[data-testid=stApp]");
  app.append(note);
  note.style.background = getComputedStyle(app).backgroundColor;
  note.showPopover();
  const [near, box] = [anchor.getBoundingClientRect(), note.getBoundingClientRect()];
  const fitsBelow = near.bottom + box.height + 12 < innerHeight;
  note.style.left = `${Math.max(8, Math.min(near.left, innerWidth - box.width - 8))}px`;
  note.style.top = `${fitsBelow ? near.bottom + 6 : near.top - box.height - 6}px`;
  for (const type of ["wheel", "popstate"]) addEventListener(type, () => note.remove(), {once: true});
  anchor.addEventListener("input", () => note.remove(), {once: true});
  anchor.addEventListener("blur", () => note.matches(":hover") || note.remove(), {once: true});
}

addEventListener("click", (event) => {
  const link = event.target.closest?.('a[href^="./?term="][title]');
  if (!link) return;
  event.preventDefault();
  event.stopPropagation();
  const name = Object.assign(document.createElement("strong"), {textContent: new URL(link.href).searchParams.get("term")});
  popUp(link, name, document.createElement("br"), link.title);
}, true);
