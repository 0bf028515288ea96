// The proof graph is drawn in columns, the sentence on the left, and each step level with the
// middle of what it cites. A shared step has a box for each use and its own proof at the
// nearest, so that no arrow crosses another or passes behind a box.

const box = { characters: 36, lines: 3, character: 7.25, line: 16, padding: 11, across: 56, down: 10, most: 60 };
const linkOf = { derived: "supports", aggregated: "supports", defeat: "defeats", blocker: "defeats", failure: "defeats",
  dilemma: "contradicts", conflict: "contradicts", missing: "needed" };
const linkWords = { supports: "supports", defeats: "defeats or stops", contradicts: "contradicts", needed: "is needed for", bears: "bears on" };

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

function caption(step, again) {
  const source = step.reasons.find((r) => r.kind === "told" || r.kind === "derived");
  const origin = source?.rule ? `via ${source.rule.name ?? source.rule.label.replace(/^(\(.*?\)) \(.*/, "$1")}` : source && "told";
  const state = step.verdict === "believed" ? step.class !== "monotonic" && className(step.class) : step.verdict;
  const elsewhere = again && step.reasons.some((r) => r.from);
  return present([state, elsewhere ? "shown elsewhere" : origin, step.cut && "cut here"]).join(" · ");
}

// graphNodes returns the boxes breadth first, and whether they are all that there are.
function graphNodes(steps) {
  const nodes = [], seen = new Set();
  function add(step, parent, link) {
    const again = seen.has(step), lines = wrap(step.sentence, box.characters, box.lines), [under = ""] = wrap(caption(step, again), 42, 1);
    const text = Math.max(under.length * 0.84, ...lines.map((line) => [...line].length));
    const node = { step, again, lines, under, link, children: [], column: parent ? parent.column + 1 : 0,
      width: text * box.character + 2 * box.padding, height: (lines.length + 1) * box.line + 13 };
    seen.add(step);
    nodes.push(node);
    parent?.children.push(node);
  }
  add(steps[0]);
  for (const node of nodes) {
    const links = new Map();
    for (const reason of node.again ? [] : node.step.reasons) {
      for (const i of reason.from ?? []) if ((links.get(i) ?? "bears") === "bears") links.set(i, linkOf[reason.kind] ?? "bears");
    }
    for (const [i, link] of links) {
      if (nodes.length === box.most) return { nodes, whole: false };
      add(steps[i], node, link);
    }
  }
  return { nodes, whole: true };
}

function layOut(nodes) {
  const widths = [];
  for (const node of nodes) widths[node.column] = Math.max(widths[node.column] ?? 0, node.width);
  (function place(node, x, top) {
    const { children } = node;
    node.width = widths[node.column];
    let bottom = top;
    for (const child of children) bottom = place(child, x + node.width + box.across, bottom);
    const middle = children.length ? (children[0].y + children.at(-1).y) / 2 : top;
    Object.assign(node, { x, y: Math.max(middle, top + node.height / 2) });
    return Math.max(bottom, node.y + node.height / 2 + box.down);
  })(nodes[0], 2, 2);
}

function arrows(node) {
  const x = node.x + node.width, neck = x + 7, count = node.children.length, pitch = Math.min(10, (node.height - 12) / count);
  return node.children.map((child, i) => {
    const y = node.y + (i - (count - 1) / 2) * pitch, bend = (neck + child.x) / 2;
    return svg(`g.link.${child.link}`, {},
      svg("path.shaft", { d: `M${child.x} ${child.y}C${bend} ${child.y} ${bend} ${y} ${neck} ${y}` }),
      svg("path.head", { d: `M${x} ${y}L${neck} ${y - 3.5}v7z` }));
  });
}

function proofGraph(steps, visit) {
  const { nodes, whole } = graphNodes(steps);
  layOut(nodes);
  const boxes = nodes.map((node, i) => {
    const click = i > 0 ? visit(node.step.sentence) : undefined;
    const light = (on) => () => nodes.forEach((other, j) => other.step === node.step && boxes[j].classList.toggle("lit", on));
    const text = (spec, line, row) => svg(spec, { x: box.padding, y: 19 + row * box.line }, line);
    return svg(`g.node.${node.step.verdict}${click ? ".leads" : ""}`,
      { transform: `translate(${node.x} ${node.y - node.height / 2})`, on: { click, mouseenter: light(true), mouseleave: light(false) } },
      svg("title", {}, node.step.sentence),
      svg("rect", { width: node.width, height: node.height, rx: 7 }),
      node.lines.map((line, row) => text("text.code", line, row)),
      text("text.under", node.under, node.lines.length));
  });
  const width = Math.max(...nodes.map((n) => n.x + n.width)) + 2, height = Math.max(...nodes.map((n) => n.y + n.height / 2)) + 2;
  const canvas = html("div.canvas", { tabindex: 0 },
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The proof as a graph",
      style: { maxWidth: `${width}px`, minWidth: `${width * 0.75}px` } }, nodes.map(arrows), boxes));
  requestAnimationFrame(() => (canvas.scrollTop = (nodes[0].y / height) * canvas.scrollHeight - canvas.clientHeight / 2));
  return html("figure.graph", {}, canvas,
    html("figcaption", {},
      Object.keys(linkWords).filter((link) => nodes.some((node) => node.link === link))
        .map((link) => html("span", {}, html(`i.key.${link}`), linkWords[link])),
      !whole && html("span", {}, `only the nearest ${box.most} boxes are drawn`)));
}
