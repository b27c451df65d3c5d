// The side panel: one cell's checks, or one entry point's by one route.

const ROWS_AT_ONCE = 100;

// Calls of one family are put side by side, so that one added call does not make all the rest differ.
function aligned(control, hooked) {
  const family = (line) => line.split("(")[0].replace(/(_v\d+)?(_ptsz|_ptds)?$/, "");
  const [left, right] = [control.map(family), hooked.map(family)];
  const common = Array.from({ length: left.length + 1 }, () => new Uint16Array(right.length + 1));
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      common[i][j] = left[i] === right[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const rows = [];
  for (let i = 0, j = 0; i < left.length || j < right.length; ) {
    if (left[i] === right[j]) rows.push([control[i++], hooked[j++]]);
    else if (j === right.length || (i < left.length && common[i + 1][j] >= common[i][j + 1])) rows.push([control[i++], ""]);
    else rows.push(["", hooked[j++]]);
  }
  return rows;
}

// The judged call's row, or the first that differs among its driver calls. The hook's own calls are no fault.
function markedRow(rows, judgedLine) {
  let line = 0;
  const start = rows.findIndex(([, right]) => right && ++line === judgedLine);
  const length = rows.slice(start + 1).findIndex(([left, right]) => !(right || left).startsWith(" "));
  const own = rows.slice(start, length < 0 ? undefined : start + 1 + length);
  return start < 0 ? -1 : start + Math.max(own.findIndex(([left, right]) => left && left !== right), 0);
}

function callsTable({ control = [], hooked = [], judged_line: judgedLine }) {
  const rows = aligned(control, hooked);
  const isLookup = Boolean(hooked.at(-1)?.includes(" → "));
  const first = isLookup ? rows.length - 1 : markedRow(rows, judgedLine);
  const kind = ([left, right], place) => (place === first ? "first-difference warning" : left === right ? "" : "differs");
  const note = isLookup ? "▶ marks the lookup. Those above it gave its resolver." : `${first < 0 ? "" : "▶ marks the call that failed this check. "}Rows that differ are shaded. Addresses are shown as *.`;
  return el("div", {},
    el("table", { class: "calls" },
      el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "Without the hook"), el("th", { scope: "col" }, "With the hook"))),
      el("tbody", {}, rows.map((row, place) => el("tr", { class: kind(row, place) }, row.map((line) => el("td", {}, line)))))),
    el("small", {}, note));
}

const withCode = (text) => text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? el("code", {}, part) : part));
const titled = (title, ...content) => el("div", {}, el("h3", {}, title), ...content);

function checkCard(data, { check, outcome }) {
  const finding = findingNamed(outcome.finding);
  return el("div", { class: "card check" },
    el("p", {}, sign(data.states[outcome.state]), " ", el("b", {}, outcome.verdict), " ", el("code", {}, check.id),
      el("small", {}, data.verdicts[outcome.verdict], Object.hasOwn(data.routes, check.route) && ` Route: ${data.routes[check.route]}.`)),
    outcome.expected
      ? el("div", { class: "pair" }, titled("Expected", withCode(outcome.expected)), titled("Actual", withCode(outcome.actual ?? "")))
      : outcome.actual && el("p", {}, withCode(outcome.actual)),
    outcome.attempts && el("p", {}, el("b", {}, "Flaky. "), `Its tries gave: ${outcome.attempts.join(", ")}.`),
    outcome.situation && titled("Situation", outcome.situation.map((line) => el("p", {}, line))),
    outcome.timeline && titled("Timeline", el("pre", {}, outcome.timeline.join("\n"))),
    (outcome.control || outcome.hooked) && check.route !== "room" && callsTable(outcome),
    outcome.where && titled("Where", el("pre", {}, outcome.where.join("\n"))),
    (outcome.stacks ?? []).map(([thread, frames]) => titled(`Stack of ${thread}`, el("pre", {}, frames.join("\n")))),
    outcome.allow && el("p", {}, "If this is intended, the manifest can allow it: ", el("code", {}, outcome.allow)),
    finding && el("p", {}, "Finding: ", el("a", { href: link({ finding: outcome.finding }) }, one("b", finding).textContent)));
}

function checksTable(data, found, chosen, nameOf) {
  const body = el("tbody", {});
  const narrow = el("input", { type: "search", placeholder: "Narrow", "aria-label": "Narrow these checks" });
  const tally = el("span", { class: "quiet" });
  const more = el("button", { type: "button" }, "Show more");
  let matching = found;
  const row = (item) =>
    el("tr", { "aria-current": item === chosen ? "true" : undefined },
      el("td", {}, sign(data.states[item.outcome.state]), " ", item.outcome.verdict),
      el("td", {}, el("a", { class: "mono", href: link({ cell: item.cell.id, driver: item.cell.driver, check: item.check.id }) }, nameOf(item))),
      el("td", { class: "quiet" }, item.outcome.actual));
  const extend = () => {
    body.append(...matching.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE).map(row));
    more.hidden = body.rows.length === matching.length;
    tally.textContent = counted(matching.length, "check");
  };
  narrow.addEventListener("input", () => {
    const words = wordsOf(narrow.value);
    matching = found.filter((item) => hasAll(`${nameOf(item)} ${item.outcome.verdict}`, words));
    body.replaceChildren();
    extend();
  });
  more.addEventListener("click", extend);
  extend();
  return titled("Checks, worst first", el("div", { class: "narrow" }, narrow, tally), el("table", { class: "checks" }, body), more);
}

const worstFirst = (a, b) => b.outcome.state - a.outcome.state || !a.outcome.hooked - !b.outcome.hooked;

function checksOf(data, cell) {
  return cell.checks.map((number, place) => ({ cell, check: data.checks[number], outcome: data.outcomes[cell.outcomes[place]] }));
}

function cellPanel(data, cell, checkId) {
  const found = checksOf(data, cell).sort(worstFirst);
  const chosen = checkId === null ? found[0] : found.find((item) => item.check.id === checkId);
  const output = data.outputs[cell.output];
  return [
    el("dl", {},
      el("dt", {}, "Requirement"), el("dd", {}, cell.requirement),
      el("dt", {}, "Evidence"), el("dd", {}, el("b", {}, cell.evidence), `: ${cell.note}`)),
    chosen ? checkCard(data, chosen) : el("p", { class: "notice" }, `This run has no check ${checkId ?? ""} in this cell.`),
    titled("Run this cell", commandBox(cell.command)),
    titled("Output of the hooked process", output ? el("pre", { tabindex: 0 }, output) : el("p", { class: "quiet" }, "None.")),
    checksTable(data, found, chosen, (item) => item.check.id || "the whole cell"),
  ];
}

function entryPanel(data, entry, route, driver) {
  const found = data.cells
    .filter((cell) => !driver || cell.driver === driver)
    .flatMap((cell) => checksOf(data, cell).filter(({ check }) => check.subject === entry && check.route === route))
    .sort(worstFirst);
  if (!found.length) return null;
  const nameOf = ({ cell, check }) => `${cell.id} ${check.step} (${cell.evidence})`;
  const where = el("p", {}, "The worst check, in ", el("code", {}, found[0].cell.id), ` (${found[0].cell.evidence}):`);
  return [where, checkCard(data, found[0]), checksTable(data, found, found[0], nameOf)];
}

function showPanel(title, content) {
  const panel = one("#panel");
  const close = el("button", { type: "button", autofocus: "" }, "Close");
  close.addEventListener("click", () => panel.close());
  panel.replaceChildren(el("div", { class: "sheet" }, el("header", {}, el("h2", { id: "panel-title" }, title), close), content));
  if (!panel.open) panel.showModal();
  close.focus();
  panel.scrollTop = 0;
}
