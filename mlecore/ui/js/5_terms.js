// A term explains itself in place. Its link carries the definition, and leads to the glossary only without this.

addEventListener("click", (event) => {
  const link = event.target.closest?.('a[href^="./?term="][title]');
  if (!link) return;
  event.preventDefault();
  event.stopPropagation();
  document.querySelector(".lab-term")?.remove();
  const note = Object.assign(document.createElement("div"), {className: "lab-term", popover: "auto", role: "status"});
  const name = Object.assign(document.createElement("strong"), {textContent: new URL(link.href).searchParams.get("term")});
  note.append(name, document.createElement("br"), link.title);
  const app = document.querySelector("[data-testid=stApp]");
  app.append(note);
  note.style.background = getComputedStyle(app).backgroundColor;
  note.showPopover();
  const [word, box] = [link.getBoundingClientRect(), note.getBoundingClientRect()];
  const fitsBelow = word.bottom + box.height + 12 < innerHeight;
  note.style.left = `${Math.max(8, Math.min(word.left, innerWidth - box.width - 8))}px`;
  note.style.top = `${fitsBelow ? word.bottom + 6 : word.top - box.height - 6}px`;
  for (const type of ["scroll", "popstate"]) addEventListener(type, () => note.remove(), {capture: true, once: true});
  link.addEventListener("blur", () => note.matches(":hover") || note.remove(), {once: true});
}, true);
