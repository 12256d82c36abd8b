// Names the columns of the rows that the program writes. Texts and colours are indexes into tables.
const report = (() => {
  const raw = JSON.parse(document.getElementById("data").textContent);
  const text = (index) => raw.texts[index];
  const [x, y, width, height] = raw.bounds;
  const nodes = raw.nodes.map(([name, op, outcome, backend, dtype, format, card, trace, sentences, inputs]) => ({
    name: text(name), op: text(op), outcome: text(outcome), status: text(outcome).split(",")[0],
    backend: text(backend), dtype: text(dtype), format: text(format), card, trace, sentences, inputs,
  }));
  return {
    bounds: { x, y, width, height },
    shapes: raw.shapes,
    colours: raw.colours,
    text,
    nodes,
    positions: raw.positions.map(([name, help]) => ({ name, help })),
    cards: raw.cards.map(([x, y, width, height, status, node]) => (
      { x, y, width, height, status: text(status), node: nodes[node] })),
    findings: raw.findings.map(([title, extent, cause, rows, fix, risk, marks, code]) => (
      { title: text(title), extent: text(extent), cause: text(cause), nodes: rows.map((row) => nodes[row]),
        fix: text(fix), risk: text(risk), marks: text(marks), code: code.map(text).join("\n") })),
    inputsOf: (node) => node.inputs.map(([index, producer, from, lies, takes, inserted]) => (
      { index, producer: nodes[producer], from: text(from), lies: text(lies), takes: text(takes), inserted: text(inserted) })),
    funnelOf: (node) => text(raw.traces[node.trace][0]),
    candidatesOf: (node) => raw.traces[node.trace][1].map(([index, won, backend, kernel, counts, deciding, reason]) => (
      { index, won: won === 1, backend: text(backend), kernel: text(kernel), counts, deciding, reason: text(reason) })),
  };
})();

const STATUS_MARKS = {
  exact: "M5 2a3 3 0 1 0 .01 0Z",
  unknown: "M5 0L10 5 5 10 0 5ZM5 2.2L2.2 5 5 7.8 7.8 5Z",
  raised: "M5 .6L10 9.2H0Z",
  reduced: "M0 .8H10L5 9.4Z",
  unmapped: "M5 0a5 5 0 1 0 .01 0ZM2.2 6.8L6.8 2.2 7.8 3.2 3.2 7.8Z",
  unmatched: "M2 .4L5 3.4 8 .4 9.6 2 6.6 5 9.6 8 8 9.6 5 6.6 2 9.6 .4 8 3.4 5 .4 2Z",
};
