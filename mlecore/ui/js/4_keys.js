// A lecturer's keys, and commas in number boxes.

const press = (key) => document.querySelector(`.st-key-${key} :is(button, input)`)?.click();
const PRESENTING_KEYS = {
  ArrowRight: () => press("next"),
  PageDown: () => press("next"),
  ArrowLeft: () => press("previous"),
  PageUp: () => press("previous"),
  Escape: () => press("presenting"),
  r: reveal,
};

addEventListener("keydown", (event) => {
  const action = PRESENTING_KEYS[event.key];
  if (!view?.presenting || !action || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = event.target.closest?.("input:not([type=checkbox], [type=button]), textarea, [role=radiogroup]");
  const isInUse = event.key === "Escape" ? control?.ariaExpanded === "true" : control;
  if (isInUse) return;
  event.preventDefault();
  // Streamlit takes R to mean "run again".
  event.stopPropagation();
  action();
}, true);
addEventListener("click", ({target}) => target.closest?.(".lab-reveal") && reveal());

// A browser set to English drops a typed comma without a word, and 62,5 becomes 625.
const typeIn = (text) => document.execCommand("insertText", false, text);

addEventListener("beforeinput", (event) => {
  const box = event.target;
  const text = event.data ?? "";
  if (box.type !== "number" || !text) return;
  const hasComma = box.dataset.comma && box.value.includes(".");
  const typed = hasComma ? box.value.replace(".", ",") + text : text;
  const isWhole = box.step === "1" && box.closest(".vega-bind") || box.placeholder === "whole number";
  const isGrouped = /^-?[1-9]\d*(,\d{3})+[.,]/.test(typed) || (isWhole && /^-?[1-9]\d*(,\d{3})+$/.test(typed));
  if (!isGrouped && !text.includes(",")) return;
  event.preventDefault();
  if (isGrouped && hasComma) box.select();
  const plain = (isGrouped ? typed.replace(/,(?=\d{3})/g, "") : text.replace(/\.(?=\d{3}.*,)/g, ""));
  box.dataset.comma = plain.includes(",") ? "yes" : "";
  typeIn(plain.replace(",", "."));
}, true);

addEventListener("input", ({target: box}) => {
  if (box.type !== "number") return;
  if (!box.value) delete box.dataset.comma;
  if (box.dataset.comma && /^-?[1-9]\d{0,2}\.\d{3}$/.test(box.value)) {
    const words = `Your comma is read as a decimal point. If you mean ${box.value.replace(".", "")}, leave it out.`;
    setTimeout(() => popUp(box, words));
  }
}, true);
