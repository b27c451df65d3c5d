// Unpacking the run, and what the page does for each key and click.

class Check {
  constructor(parts) {
    [this.step, this.subject, this.route] = parts;
  }

  get id() {
    return (this.name ??= [this.step, this.subject, this.route].filter(Boolean).join(" "));
  }
}

async function unpack() {
  const text = atob(one("#data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  const [data, numbers] = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
  data.checks = data.checks.map((parts) => new Check(parts));
  data.cells.forEach((cell) => ([cell.checks, cell.outcomes] = numbers[cell.list]));
  data.cellsByName = new Map(data.cells.map((cell) => [`${cell.id}\n${cell.driver}`, cell]));
  return data;
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
}

// Headings can stay in view only where a table need not scroll sideways.
function watchWidth(table) {
  const box = table.parentElement;
  const observer = new ResizeObserver(() => box.classList.toggle("wide", table.offsetWidth > box.clientWidth));
  [table, box].forEach((element) => observer.observe(element));
}

function listen(data) {
  const panel = one("#panel");
  addEventListener("hashchange", () => follow(data));
  one(".filters").addEventListener("input", () => {
    applyFilters(data);
    writeAddress();
    const filtered = one("#functions, #programs, #findings:not([hidden]), #matrix");
    if (filtered.getBoundingClientRect().top > innerHeight / 2) filtered.scrollIntoView();
  });
  one("#theme").addEventListener("click", switchTheme);
  panel.addEventListener("close", () => {
    if (!panel.open && (address().has("cell") || address().has("entry"))) {
      history.pushState(null, "", "#");
      writeAddress();
    }
  });
  all(".finding").forEach((finding) => finding.addEventListener("toggle", () => noteToggle(finding)));
  document.addEventListener("click", ({ target }) => {
    if (target === panel) panel.close();
    else if (target.matches(".copy")) copy(target);
    else if (target.closest("a[href^='#']")?.hash === location.hash) follow(data);
  });
  document.addEventListener("mouseover", ({ target }) => {
    if (target.matches("a.sign")) target.title = target.getAttribute("aria-label");
  });
  document.addEventListener("keydown", (event) => {
    moveBetweenMarks(event);
    if (event.key !== "/" || event.target.matches("input")) return;
    event.preventDefault();
    (panel.open ? one("input", panel) : one("#search")).focus();
  });
  all(".grid").forEach(watchWidth);
}

const run = await unpack();
applyFilters(run);
listen(run);
follow(run);
document.body.dataset.ready = Math.round(performance.now());
