// The proof graph is drawn in columns, the sentence on the left. A step stands one column
// beyond the furthest step that cites it, and level with the middle of what it cites.

const box = { characters: 30, lines: 3, character: 7.25, line: 16, padding: 11, across: 46, down: 10, most: 60 };
const linkOf = { derived: "supports", aggregated: "supports", defeat: "defeats", blocker: "defeats", failure: "defeats",
  dilemma: "contradicts", conflict: "contradicts" };
const linkWords = { supports: "supports", defeats: "defeats or stops", contradicts: "contradicts", bears: "bears on" };

// wrap breaks text at spaces where it can, and ends it with an ellipsis if it is too long.
function wrap(text, width, most) {
  const lines = [];
  for (let rest = [...text]; rest.length > 0; ) {
    if (rest.length > width && lines.length === most - 1) return [...lines, rest.slice(0, width - 1).join("") + "…"];
    const space = rest.lastIndexOf(" ", width), end = rest.length > width && space > 0 ? space : width;
    lines.push(rest.slice(0, end).join(""));
    rest = rest.slice(rest[end] === " " ? end + 1 : end);
  }
  return lines;
}

function caption(step) {
  const source = step.reasons.find((r) => r.kind === "told" || r.kind === "derived");
  const by = source?.rule ? `by ${source.rule.name ?? source.rule.label.replace(/^(\(.*?\)) \(.*/, "$1")}` : source && "told";
  const state = step.verdict === "believed" ? step.class !== "monotonic" && className(step.class) : step.verdict;
  return present([state, by, step.cut && "cut here"]).join(" · ");
}

function graphNodes(steps) {
  const nodes = steps.slice(0, box.most).map((step) => {
    const lines = wrap(step.sentence, box.characters, box.lines), [under = ""] = wrap(caption(step), 36, 1);
    const text = Math.max(under.length * 0.84, ...lines.map((line) => [...line].length));
    return { step, lines, under, links: new Map(), column: 0,
      width: text * box.character + 2 * box.padding, height: (lines.length + 1) * box.line + 13 };
  });
  for (const node of nodes) {
    for (const reason of node.step.reasons) {
      for (const cited of present((reason.from ?? []).map((i) => nodes[i]))) {
        if (cited !== node && (node.links.get(cited) ?? "bears") === "bears") node.links.set(cited, linkOf[reason.kind] ?? "bears");
      }
    }
  }
  return nodes;
}

// layOut gives x and y to the nodes that the first one leads to, and returns those.
function layOut(root) {
  const order = [], seen = new Set();
  (function visit(node) {
    seen.add(node);
    for (const cited of node.links.keys()) if (!seen.has(cited)) visit(cited);
    order.unshift(node);
  })(root);
  const widths = [];
  order.forEach((node, at) => {
    widths[node.column] = Math.max(widths[node.column] ?? 0, node.width);
    for (const cited of node.links.keys()) {
      if (order.indexOf(cited) > at && cited.column <= node.column) Object.assign(cited, { column: node.column + 1, parent: node });
    }
  });
  (function place(node, x, top) {
    const children = [...node.links.keys()].filter((cited) => cited.parent === node);
    node.width = widths[node.column];
    let bottom = top;
    for (const child of children) bottom = place(child, x + node.width + box.across, bottom);
    const middle = children.length ? (children[0].y + children.at(-1).y) / 2 : top;
    Object.assign(node, { x, y: Math.max(middle, top + node.height / 2) });
    return Math.max(bottom, node.y + node.height / 2 + box.down);
  })(root, 2, 2);
  return order;
}

function arrow(node, cited, kind) {
  const forward = cited.column > node.column, way = forward ? 1 : -1;
  const x = forward ? node.x + node.width : node.x, from = forward ? cited.x : cited.x + cited.width;
  const neck = x + 7 * way, bend = (neck + from) / 2;
  return svg(`g.link.${kind}`, {},
    svg("path.shaft", { d: `M${from} ${cited.y}C${bend} ${cited.y} ${bend} ${node.y} ${neck} ${node.y}` }),
    svg("path.head", { d: `M${x} ${node.y}L${neck} ${node.y - 3.5}v7z` }));
}

function graphBox(node, click, arrows) {
  const light = (on) => () => arrows.forEach((a) => a.classList.toggle("lit", on));
  const text = (spec, line, i) => svg(spec, { x: box.padding, y: 19 + i * box.line }, line);
  return svg(`g.node.${node.step.verdict}${click ? ".leads" : ""}`,
    { transform: `translate(${node.x} ${node.y - node.height / 2})`, on: { click, mouseenter: light(true), mouseleave: light(false) } },
    svg("title", {}, node.step.sentence),
    svg("rect", { width: node.width, height: node.height, rx: 7 }),
    node.lines.map((line, i) => text("text.code", line, i)),
    text("text.under", node.under, node.lines.length));
}

function proofGraph(steps, visit) {
  const nodes = layOut(graphNodes(steps)[0]);
  const links = nodes.flatMap((node) => [...node.links].map(([cited, kind]) => ({ node, cited, kind, drawn: arrow(node, cited, kind) })));
  const width = Math.max(...nodes.map((n) => n.x + n.width)) + 2, height = Math.max(...nodes.map((n) => n.y + n.height / 2)) + 2;
  const touching = (node) => links.filter((l) => l.node === node || l.cited === node).map((l) => l.drawn);
  return html("figure.graph", {},
    html("div.canvas", { tabindex: 0 },
      svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The proof as a graph",
        style: { maxWidth: `${width}px`, minWidth: `${width * 0.75}px` } },
      links.map((l) => l.drawn),
      nodes.map((node, i) => graphBox(node, i > 0 ? visit(node.step.sentence) : undefined, touching(node))))),
    html("figcaption", {},
      Object.keys(linkWords).filter((kind) => links.some((l) => l.kind === kind))
        .map((kind) => html("span", {}, html(`i.key.${kind}`), linkWords[kind])),
      nodes.length < steps.length && html("span", {}, `the nearest ${nodes.length} of ${steps.length} steps are drawn`)));
}
