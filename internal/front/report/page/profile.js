// The profile as charts. A cost centre has one colour throughout.

const centres = ["belief", "discovery", "resolution", "chaining", "finish", "glue", "outside"];
const fewSettles = 12; // get a row each, and more get columns

function scaled(value, step, units) {
  for (const unit of units) {
    if (value < 999.5 || unit === units.at(-1)) return `${Number(value.toPrecision(3))} ${unit}`;
    value /= step;
  }
}
const duration = (nanos) => scaled(nanos, 1000, ["ns", "µs", "ms", "s"]);
const bytes = (n) => scaled(n, 1024, ["B", "KiB", "MiB", "GiB"]);
const percent = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(1)}%`;

// stack draws times by centre, end to end, along the dimension "width" or "height".
const stack = (times, whole, dimension = "width") =>
  centres.filter((centre) => times[centre] > 0).map((centre) =>
    html(`i.part.${centre}`, { title: `${centre}: ${duration(times[centre])}`, style: { [dimension]: percent(times[centre], whole) } }));

const chart = (title, aside, ...body) => html("div.chart.card", {}, html("h3", {}, title, html("span.aside", {}, aside)), body);

// bars is a table whose rows are {label, title, bar, figures}.
const bars = (headings, rows) => html("table.bars", {},
  html("tr", {}, html("th"), html("th"), headings.map((heading) => html("th", {}, heading))),
  rows.map((row) => html("tr", {},
    html("td.label", { title: row.title }, row.label), html("td.bar", {}, html("div", {}, row.bar)),
    row.figures.map((figure) => html("td", {}, figure)))));

function centreChart({ run, outside, wall_ns: wall }) {
  const longest = Math.max(...Object.values(run));
  const row = (label, centre, nanos) => ({ label, bar: stack({ [centre]: nanos }, longest), figures: [duration(nanos), percent(nanos, wall)] });
  return chart("Cost centres", duration(wall) + " in all", bars(["time", "share"], [
    ...centres.map((centre) => row([dot(centre), centre], centre, run[centre])),
    ...Object.entries(outside).filter(([, nanos]) => nanos > 0).map(([stage, nanos]) => row(html("span.stage", {}, stage), "outside", nanos)),
  ]));
}

const ruleChart = ({ rules }) => chart("Slowest rules", "", bars(["time", "tried", "fired", "new"], rules.map((rule) => ({
  label: rule.context ? `in ${rule.context}: ${rule.name}` : rule.name, title: rule.text, bar: stack(rule.centres, rules[0].nanos),
  figures: [duration(rule.nanos), number(rule.tried), number(rule.fired), number(rule.new)],
}))));

const relationChart = ({ relations }) => chart("Largest relations", "", bars(["memory", "rows"], relations.map((r) => ({
  label: r.name, title: r.name, bar: html("i.part.memory", { style: { width: percent(r.bytes, relations[0].bytes) } }),
  figures: [bytes(r.bytes), number(r.rows)],
}))));

function settleChart({ settles, settle_count: count, percentiles }) {
  const slowest = Math.max(...settles.map((s) => s.total)), first = count - settles.length + 1;
  const title = (s, i) => `settle ${first + i}: ${duration(s.total)}, region ${number(s.region)}, ${counted(s.passes, "pass", "passes")}`;
  const row = (s, i) => ({ label: `settle ${first + i}`, bar: stack(s.nanos, slowest), figures: [duration(s.total), number(s.region), number(s.passes)] });
  return chart("Settles", first > 1 ? `the latest ${settles.length} of ${number(count)}` : number(count),
    settles.length <= fewSettles ? bars(["time", "region", "passes"], settles.map(row)) : [
      html("div.scale", {}, duration(slowest)),
      html("div.columns", {}, settles.map((s, i) => html("div", { title: title(s, i) }, stack(s.nanos, slowest, "height")))),
    ],
    count > fewSettles && note(Object.entries(percentiles.nanos).map(([name, nanos]) => `${name} ${duration(nanos)}`).join(" · ")));
}

function showProfile(p) {
  byId("profile").append(
    html("ul.findings.card", {}, p.verdicts.map((verdict) => html("li", {}, verdict))),
    html("div.charts", {}, centreChart(p), p.rules.length > 0 && ruleChart(p),
      p.settles.length > 0 && settleChart(p), p.relations.length > 0 && relationChart(p)));
}
