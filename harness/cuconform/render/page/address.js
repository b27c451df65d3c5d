// The address and the page follow each other. It names what is open: #finding=ID, #cell=ID&driver=D&check=C or
// #entry=NAME&route=R, or a section. The filters come after that: &search=WORDS&show=LEVEL&on=DRIVER.

const FILTERS = { search: ["#search", ""], show: ["#show", "0"], on: ["#driver", ""] };
const address = () => new URLSearchParams(location.hash.slice(1));
const sectionNamed = () => (location.hash.includes("=") ? (address().get("section") ?? "") : location.hash.slice(1));
let latestOpened = null;

function writeAddress() {
  const isPanelOpen = one("#panel").open;
  const kept = isPanelOpen ? [...address()].filter(([key]) => !Object.hasOwn(FILTERS, key)) : [];
  const finding = !isPanelOpen && [latestOpened, ...all(".finding")].find((each) => each?.open && !each.hidden);
  const chosen = Object.entries(FILTERS).map(([key, [control, usual]]) => [key, one(control).value, usual]);
  const filters = chosen.filter(([, value, usual]) => value !== usual).map((parts) => parts.slice(0, 2));
  const section = isPanelOpen ? "" : sectionNamed();
  const place = section ? [["section", section]] : finding ? [["finding", finding.dataset.id]] : [];
  history.replaceState(null, "", section && !filters.length ? `#${section}` : link([...kept, ...place, ...filters]));
}

function noteToggle(finding) {
  if (finding.open) latestOpened = finding;
  if (finding.open && sectionNamed()) history.replaceState(null, "", "#");
  writeAddress();
}

// A link within the page names no filters, and leaves them as they are. What this run cannot filter by is returned.
function takeFilters(data, parts) {
  if (!Object.keys(FILTERS).some((key) => parts.has(key))) return [];
  const absent = [];
  for (const [key, [selector, usual]] of Object.entries(FILTERS)) {
    const [control, value] = [one(selector), parts.get(key) ?? usual];
    control.value = value;
    if (control.value === value) continue;
    control.value = usual;
    absent.push(`${control.ariaLabel.toLowerCase()} ${value}`);
  }
  applyFilters(data);
  return absent;
}

function showFinding(data, finding) {
  if (finding.hidden) clearFilters(data);
  finding.open = true;
  latestOpened = finding;
  finding.scrollIntoView();
  one("summary", finding).focus();
}

// Shows what the address names, or else returns that in words.
function showNamed(data, parts) {
  const [cell, finding] = [cellNamed(data, parts), findingNamed(parts.get("finding"))];
  const entry = `${parts.get("entry")} by ${parts.get("route")}`;
  const checks = parts.has("entry") && entryPanel(data, parts.get("entry"), parts.get("route"), one("#driver").value);
  if (cell) return showPanel(cell.id, cellPanel(data, cell, parts.get("check")));
  if (checks) return showPanel(entry, checks);
  one("#panel").close();
  if (finding) return showFinding(data, finding);
  if (parts.has("finding")) return `finding ${parts.get("finding")}`;
  if (parts.has("cell")) return `cell ${parts.get("cell")} on driver ${parts.get("driver")}`;
  if (parts.has("entry")) return `check of ${entry}`;
}

function follow(data) {
  const [parts, section] = [address(), sectionNamed()];
  const isAbsent = section && !document.getElementById(section);
  const absent = [...takeFilters(data, parts), showNamed(data, parts), isAbsent && `section ${section}`].filter(Boolean);
  const notice = one("#absent");
  notice.hidden = !absent.length;
  notice.textContent = absent.length ? `This run has no ${absent.join(" and no ")}. The link may be from another run.` : "";
  if (absent.length) return scrollTo(0, 0);
  if (parts.has("section")) document.getElementById(section)?.scrollIntoView();
  writeAddress();
}
