// Search and filters, for the findings, the functions, the programs, the matrix and the map.

const wordsOf = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);
const findingNamed = (id) => all(".finding").find((finding) => finding.dataset.id === id);

const isOn = (element, driver) => !driver || (element.dataset.drivers ?? driver).split("\n").includes(driver);

function hasAll(text, words) {
  const lower = words.length ? text.toLowerCase() : "";
  return words.every((word) => lower.includes(word));
}

function cellNamed(data, address) {
  return data.cellsByName.get(`${address.get("cell")}\n${address.get("driver")}`);
}

function filterFindings({ words, least, driver }) {
  const findings = all(".finding");
  for (const finding of findings) {
    finding.hidden = !(finding.dataset.state >= least && isOn(finding, driver) && hasAll(finding.dataset.words, words));
  }
  const shown = findings.filter((finding) => !finding.hidden).length;
  one("#findings .nothing").hidden = shown > 0;
  return shown;
}

// A link that stands for several drivers leads to the chosen one's check.
function followDriver(anchor, driver) {
  anchor.hidden = !isOn(anchor, driver);
  const parts = new URLSearchParams((anchor.dataset.usual ??= anchor.hash.slice(1)));
  if (driver && !anchor.hidden && driver !== parts.get("driver")) {
    parts.set("cell", parts.get("cell").replace(/[^-[]*\]$/, `${driver.replace(/^gpu-.*/, "gpu")}]`));
    parts.set("driver", driver);
  }
  anchor.href = link(parts);
}

// A topic's heading goes with its rows. A search opens what is folded away, until it is cleared.
function filterAnswers(section, { words, least, driver }) {
  const rows = all(".answered", section);
  for (const row of rows) {
    const anchors = all("a[data-drivers]", row);
    anchors.forEach((anchor) => followDriver(anchor, driver));
    const isThere = anchors.length ? anchors.some((anchor) => !anchor.hidden) : isOn(row, driver);
    row.hidden = !(row.dataset.state >= least && isThere && hasAll(row.dataset.words, words));
  }
  const shown = rows.filter((row) => !row.hidden);
  for (const topic of all(".topic", section)) topic.hidden = !shown.some((row) => row.parentElement.dataset.topic === topic.textContent);
  for (const box of all("details, .card", section)) box.hidden = !shown.some((row) => box.contains(row));
  for (const folded of all("details", section)) {
    if (words.length && !folded.open) folded.open = folded.isUnfoldedBySearch = true;
    else if (!words.length && folded.isUnfoldedBySearch) folded.open = folded.isUnfoldedBySearch = false;
  }
  if (rows.length) one(".nothing", section).hidden = shown.length > 0;
}

// A cell matches a word by its name, its requirement or its evidence, or else by a check of that name.
function filterMatrix(data, { words, least, driver }) {
  const named = words.map((word) => data.checks.map((check) => check.id.toLowerCase().includes(word)));
  const matches = (cell) => {
    if (driver && cell.driver !== driver) return false;
    const wanted = named.filter((_, place) => !hasAll(`${cell.id} ${cell.requirement} ${cell.evidence} ${cell.program}`, [words[place]]));
    if (!least && !wanted.length) return true;
    return cell.checks.some((number, place) => data.outcomes[cell.outcomes[place]].state >= least && wanted.every((has) => has[number]));
  };
  const isFiltered = Boolean(words.length || least || driver);
  let shown = 0;
  for (const body of all("#matrix tbody")) {
    const marks = all("a.sign", body);
    const isFaded = (mark) => isFiltered && !matches(cellNamed(data, new URLSearchParams(mark.hash.slice(1))));
    const faded = marks.filter((mark) => mark.classList.toggle("faded", isFaded(mark)));
    body.hidden = faded.length === marks.length;
    shown += marks.length - faded.length;
  }
  oneTabStop(one("#matrix"));
  one("#matrix .nothing").hidden = shown > 0;
  return shown;
}

function applyFilters(data) {
  const filters = { words: wordsOf(one("#search").value), least: Number(one("#show").value), driver: one("#driver").value };
  const shown = [counted(filterFindings(filters), "finding"), counted(filterMatrix(data, filters), "cell"), counted(drawMap(data, filters), "entry point")];
  all("#functions, #programs, #quota, #compute").forEach((section) => filterAnswers(section, filters));
  one("#status").textContent = filters.words.length || filters.least || filters.driver ? `Matching: ${shown.join(", ")}` : "";
}

function clearFilters(data) {
  [one("#search").value, one("#show").value, one("#driver").value] = ["", "0", ""];
  applyFilters(data);
}
