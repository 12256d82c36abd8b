// The findings, the search and the inspector. Every text goes in as a text node, never as markup.
const byId = (id) => document.getElementById(id);
const PAGE_SIZE = 100;
const graph = new GraphView(byId("graph"), select);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child !== null));
  return made;
}

function mark(status) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of [["class", "mark"], ["viewBox", "0 0 10 10"], ["role", "img"], ["aria-label", status]]) {
    svg.setAttribute(name, value);
  }
  path.setAttribute("d", STATUS_MARKS[status]);
  Object.assign(path.style, { fill: `var(--${status})`, fillRule: "evenodd" });
  svg.append(path);
  return svg;
}

// A signature that breaks only between its ports.
const ports = (signature) => signature.replace(/([^,]) (?!->)/g, "$1\u00a0").replace("->", "→");

function candidateTable(candidates) {
  const positions = candidates.some((each) => each.counts.length) ? report.positions : [];
  const body = element("tbody", {});
  for (const each of candidates) {
    const counts = positions.map((_, at) => {
      const role = each.deciding < 0 || at < each.deciding ? "" : at === each.deciding ? " deciding" : " later";
      return element("td", { className: `count${role}` }, String(each.counts[at] ?? ""));
    });
    body.append(element("tr", { className: each.won ? "candidate winner" : "candidate" },
      element("td", { className: "order" }, each.won ? `✓ ${each.index}` : String(each.index)),
      element("td", { className: "backend" }, each.backend), element("td", { className: "mono" }, ports(each.kernel)), counts));
    if (each.won) continue;
    body.append(element("tr", { className: "reason" }, element("td", {}), element("td", { colSpan: positions.length + 2 }, each.reason)));
  }
  const headings = [{ name: "#", help: "The framework's order" }, { name: "backend" }, { name: "kernel" }, ...positions];
  return element("table", { id: "candidates" },
    element("thead", {}, element("tr", {}, headings.map(({ name, help }) => element("th", { title: help ?? "" }, name)))), body);
}

function inputTable(inputs) {
  const from = (input) => (input.producer
    ? element("button", { className: "link", onclick: () => select(input.producer) }, input.from) : input.from);
  return element("table", { id: "inputs" },
    element("tr", {}, ["#", "from", "lies as", "kernel takes", "inserted"].map((name) => element("th", {}, name))),
    inputs.map((input) => element("tr", {}, element("td", { className: "order" }, String(input.index)), element("td", {}, from(input)),
      [input.lies, input.takes, input.inserted].map((text) => element("td", { className: "mono" }, text)))));
}

function select(node) {
  const candidates = report.candidatesOf(node);
  const inputs = report.inputsOf(node);
  byId("inspector").replaceChildren(element("div", {},
    element("h2", {}, mark(node.status), node.name),
    element("p", { className: "muted" }, [node.op, node.backend, node.outcome].filter(Boolean).join(" · ")),
    node.sentences.map((text, at) => element("p", { className: at === 0 ? "answer" : "" }, report.text(text))),
    inputs.length ? [element("h3", {}, "Inputs"), inputTable(inputs)] : null,
    candidates.length ? [element("h3", {}, "Candidates"), element("p", { className: "muted" }, report.funnelOf(node)),
                         candidateTable(candidates)] : null));
  byId("inspector").scrollTop = 0;
  graph.select(report.cards[node.card]);
  history.replaceState(null, "", `#${encodeURIComponent(node.name)}`);
}

function listRow(onChosen, ...children) {
  const button = element("button", {}, ...children);
  button.onclick = () => {
    byId("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
    button.setAttribute("aria-current", "true");
    onChosen();
  };
  return element("li", {}, button);
}

// Only a page of rows at a time is in the document.
function appendRows(items, rowOf, start = 0) {
  const end = start + PAGE_SIZE;
  byId("list").append(...items.slice(start, end).map(rowOf));
  if (end >= items.length) return;
  const more = listRow(() => { more.remove(); appendRows(items, rowOf, end); }, `Show more (${items.length - end} left)`);
  byId("list").append(more);
}

function showList(title, ...firstRows) {
  byId("list-title").textContent = title;
  byId("list").replaceChildren(...firstRows);
  byId("list").scrollTop = 0;
}

function showNodes(title, nodes, ...firstRows) {
  showList(title, ...firstRows);
  appendRows(nodes, (node) => listRow(() => select(node), mark(node.status), node.op, element("small", {}, node.name)));
  graph.setHits(new Set(nodes.map((node) => report.cards[node.card])));
}

function fixRows(finding) {
  if (!finding.fix) return [];
  return [element("li", { className: "fix" }, element("p", {}, finding.fix), element("small", {}, finding.risk),
    element("small", {}, finding.marks), finding.code ? element("pre", {}, finding.code) : null)];
}

function showFinding(finding) {
  showNodes(finding.title, finding.nodes, listRow(showFindings, "‹ All findings"), ...fixRows(finding));
  if (finding.nodes.length) select(finding.nodes[0]);
}

function showFindings() {
  showList(report.findings.length ? `Findings: ${report.findings.length}` : "No findings");
  appendRows(report.findings, (finding) => listRow(() => showFinding(finding),
    finding.nodes.length ? mark(finding.nodes[0].status) : null, element("b", {}, finding.title),
    element("small", {}, finding.extent), element("small", {}, finding.cause), element("span", {}, finding.fix)));
  graph.setHits(null);
}

function matches(node, word) {
  const [, key, value] = word.match(/^(op|status|backend|dtype|format):(.*)$/) ?? [];
  if (key === "status") return node.outcome.includes(value === "fallback" ? "fell back" : value);
  if (key) return node[key].toLowerCase().includes(value);
  return node.name.toLowerCase().includes(word) || node.op.toLowerCase().includes(word);
}

function search() {
  const query = byId("search").value.trim().toLowerCase();
  if (!query) {
    showFindings();
    return [];
  }
  const words = query.split(/\s+/);
  const hits = report.nodes.filter((node) => words.every((word) => matches(node, word)));
  const exact = hits.findIndex((node) => node.name.toLowerCase() === query);
  if (exact > 0) hits.unshift(...hits.splice(exact, 1));
  showNodes(hits.length === 1 ? "1 hit" : `${hits.length || "No"} hits`, hits);
  return hits;
}

const linkedNode = () => report.nodes.find((node) => `#${encodeURIComponent(node.name)}` === location.hash);

byId("search").oninput = search;
byId("search").onkeydown = (event) => {
  const [first] = event.key === "Enter" ? search() : [];
  if (first) select(first);
};
byId("zoom-in").onclick = () => graph.zoomBy(1.25);
byId("zoom-out").onclick = () => graph.zoomBy(0.8);
byId("zoom-fit").onclick = () => graph.fit();
window.onhashchange = () => linkedNode() && select(linkedNode());

showFindings();
if (graph.fittingZoom() >= 0.8) graph.fit();
const firstNode = linkedNode() ?? report.findings.find((finding) => finding.nodes.length)?.nodes[0] ?? report.nodes[0];
if (firstNode) select(firstNode);
else byId("inspector").textContent = "This graph has no ops.";
