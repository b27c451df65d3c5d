// Building elements. Text only ever becomes text nodes, never markup.

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const link = (parts) => `#${new URLSearchParams(parts)}`;
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function sign(state) {
  return el("span", { class: `sign ${state.word}`, "aria-hidden": "true" }, state.sign);
}

function commandBox(line) {
  return el("div", { class: "command" }, el("code", {}, line), el("button", { type: "button", class: "copy" }, "Copy"));
}

async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

// A table of marks is one stop for the tab key, and the arrow keys move within it.
function oneTabStop(table) {
  const marks = all("a.sign", table);
  const first = marks.find((mark) => !mark.closest("[hidden]"));
  for (const mark of marks) mark.tabIndex = mark === first ? 0 : -1;
}

function moveBetweenMarks(event) {
  const from = event.target;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || event.altKey || !from.matches("a.sign")) return;
  const rows = all("tbody:not([hidden]) > tr", from.closest("table")).filter((row) => one("a.sign", row));
  const row = from.closest("tr");
  let to;
  if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
    const marks = all("a.sign", row);
    to = marks[marks.indexOf(from) + step];
  } else if (rows[rows.indexOf(row) + step]) {
    const distance = (mark) => Math.abs(mark.getBoundingClientRect().x - from.getBoundingClientRect().x);
    to = all("a.sign", rows[rows.indexOf(row) + step]).sort((a, b) => distance(a) - distance(b))[0];
  }
  event.preventDefault();
  if (!to) return;
  [from.tabIndex, to.tabIndex] = [-1, 0];
  to.focus();
}
