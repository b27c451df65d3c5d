// The map of capabilities and entry points by route.

const OPEN_UP_TO = 40; // a filter that leaves no more entry points than this shows them all
const opened = new Map();

// By entry point and route, the worst state on this driver, or on all.
function statesByEntry(data, driver) {
  const worst = new Int8Array(data.checks.length).fill(-1);
  for (const cell of data.cells) {
    if (driver && cell.driver !== driver) continue;
    cell.checks.forEach((number, place) => {
      worst[number] = Math.max(worst[number], data.outcomes[cell.outcomes[place]].state);
    });
  }
  const entries = new Map();
  data.checks.forEach(({ subject, route }, number) => {
    if (worst[number] < 0 || !route || !Object.hasOwn(data.entries, subject)) return;
    if (!entries.has(subject)) entries.set(subject, new Map());
    entries.get(subject).set(route, Math.max(entries.get(subject).get(route) ?? 0, worst[number]));
  });
  return entries;
}

function entryRow(data, name, states, routes) {
  const mark = (route) => {
    const { word, sign } = data.states[states.get(route)];
    return el("a", { class: `sign ${word}`, href: link({ entry: name, route }), "aria-label": `${name} by ${route}: ${word}` }, sign);
  };
  return el("tr", {}, el("th", { scope: "row", class: "mono" }, name), routes.map((route) => el("td", {}, states.has(route) && mark(route))));
}

function capabilityRows(data, capability, members, routes, isOpen) {
  const button = el("button", { type: "button" }, capability);
  const summary = (route) => {
    const states = members.map(([, byRoute]) => byRoute.get(route) ?? -1);
    const worst = Math.max(...states);
    if (worst < 0) return el("td", {});
    const [state, number] = [data.states[worst], states.filter((other) => other === worst).length];
    return el("td", { title: `${counted(number, "entry point")}: ${state.word}` },
      sign(state), el("span", { class: "quiet" }, ` ${number}`), el("span", { class: "unseen" }, ` ${state.word}`));
  };
  const head = el("tr", {}, el("th", { scope: "rowgroup" }, button, el("span", { class: "quiet" }, ` ${members.length}`)), routes.map(summary));
  const body = el("tbody", {}, head);
  const show = (wanted) => {
    button.setAttribute("aria-expanded", wanted);
    while (head.nextSibling) head.nextSibling.remove();
    if (wanted) body.append(...members.map(([name, states]) => entryRow(data, name, states, routes)));
    oneTabStop(body);
  };
  button.addEventListener("click", () => {
    opened.set(capability, !head.nextSibling);
    show(opened.get(capability));
  });
  show(isOpen);
  return body;
}

function drawMap(data, { words, least, driver }) {
  const entries = [...statesByEntry(data, driver)].sort(([a], [b]) => (a < b ? -1 : 1));
  const seen = new Set(entries.flatMap(([, states]) => [...states.keys()]));
  const routes = [...new Set([...Object.keys(data.routes), ...[...seen].sort()])].filter((route) => seen.has(route));
  const matching = entries.filter(([name, states]) => Math.max(...states.values()) >= least && hasAll(`${name} ${data.entries[name]}`, words));
  const bodies = data.capabilities.map((capability) => {
    const members = matching.filter(([name]) => data.entries[name] === capability);
    const isOpen = matching.length <= OPEN_UP_TO || Boolean(opened.get(capability));
    return members.length > 0 && capabilityRows(data, capability, members, routes, isOpen);
  });
  const heads = ["Capability", ...routes].map((name) => el("th", { scope: "col" }, name, Object.hasOwn(data.routes, name) && el("small", {}, data.routes[name])));
  one("#map").replaceChildren(el("thead", {}, el("tr", {}, heads)), ...bodies.filter(Boolean));
  one("#entries .nothing").hidden = matching.length > 0;
  return matching.length;
}
