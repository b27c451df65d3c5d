// Search and filters, for the findings, the functions, the programs, the matrix and the map.

const wordsOf = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);
const findingNamed = (id) => all(".finding").find((finding) => finding.dataset.id === id);

const textOf = (element) => `${element.textContent} ${element.dataset.words}`;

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
    const { state, drivers } = finding.dataset;
    finding.hidden = !(state >= least && (!driver || drivers.split("\n").includes(driver)) && hasAll(textOf(finding), words));
  }
  const shown = findings.filter((finding) => !finding.hidden).length;
  one("#findings .nothing").hidden = shown > 0;
  return shown;
}

// A topic's heading goes with its rows, and a search opens the functions that are folded away.
function filterAnswers(section, { words, least }) {
  const rows = all(".answered", section);
  for (const row of rows) row.hidden = !(row.dataset.state >= least && hasAll(textOf(row), words));
  const shown = rows.filter((row) => !row.hidden);
  for (const topic of all(".topic", section)) topic.hidden = !shown.some((row) => row.dataset.words === topic.textContent);
  for (const box of all("details, .card", section)) box.hidden = !shown.some((row) => box.contains(row));
  if (words.length) all("details", section).forEach((folded) => (folded.open = true));
  one(".nothing", section).hidden = shown.length > 0;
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
  all("#functions, #programs").forEach((section) => filterAnswers(section, filters));
  one("#status").textContent = shown.join(", ");
}

function clearFilters(data) {
  [one("#search").value, one("#show").value, one("#driver").value] = ["", "0", ""];
  applyFilters(data);
}
