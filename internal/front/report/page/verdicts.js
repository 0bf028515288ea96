// The summary, the list of sentences with its search, and the groups by cause.

const verdictOrder = ["contested", "doubtful", "defeated", "failed", "blocked", "unsupported", "believed"];
const listedAtOnce = 200;

function showSummary(counts) {
  const beliefs = counts.believed + counts.doubtful + counts.contested;
  const tile = (kind, n, one, many, meaning) =>
    html(`div.tile.card.${n > 0 ? kind : "none"}`, {}, html("strong", {}, number(n)), html("span", {}, n === 1 ? one : many), html("small", {}, meaning));
  fill(byId("summary"),
    tile("believed", beliefs, "belief", "beliefs", `${number(counts.believed)} firm`),
    tile("defeated", counts.defeated, "defeated", "defeated", "by stronger beliefs"),
    tile("doubtful", counts.doubtful, "doubtful", "doubtful", "with no firm proof"),
    tile("dilemma", counts.dilemmas, "dilemma", "dilemmas", "of equal strength"),
    tile("conflict", counts.conflicts, "conflict", "conflicts", "all :monotonic"),
    tile("failure", counts.failures, "failure", "failures", "in computing a value"));
}

function showVerdicts({ counts, proofs, groups, omitted_groups: omittedGroups }) {
  const collator = new Intl.Collator("en", { numeric: true });
  const entries = proofs.map((proof) => ({ proof, ...proof[0], folded: proof[0].sentence.toLowerCase() }))
    .sort((a, b) => verdictOrder.indexOf(a.verdict) - verdictOrder.indexOf(b.verdict) || collator.compare(a.sentence, b.sentence));
  const bySentence = new Map(entries.map((entry) => [entry.sentence, entry]));
  let only = "", selected;

  function select(proof) {
    selected = proof[0].sentence;
    fill(byId("detail"), explanation(proof, (text) => bySentence.has(text) ? () => select(bySentence.get(text).proof) : undefined));
    byId("detail").scrollTop = 0;
    for (const row of byId("sentences").querySelectorAll("button.row")) row.setAttribute("aria-current", row.textContent === selected);
  }

  const row = (entry) => html("li", {},
    html("button.row", { type: "button", "aria-current": entry.sentence === selected, on: { click: () => select(entry.proof) } },
      dot(entry.verdict), sentence(entry.sentence)));

  function rows(found) {
    const rest = found.slice(listedAtOnce);
    const more = html("li", {}, html("button.quiet", { type: "button", on: { click: () => more.replaceWith(...rows(rest)) } }, `Show more (${number(rest.length)} left)`));
    return present([found.slice(0, listedAtOnce).map(row), rest.length > 0 && more]);
  }

  function list() {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const matching = entries.filter((entry) => words.every((word) => entry.folded.includes(word)));
    const found = matching.filter((entry) => !only || entry.verdict === only);
    for (const chip of byId("filters").children) {
      chip.setAttribute("aria-pressed", chip.value === only);
      chip.lastChild.textContent = number(matching.filter((entry) => entry.verdict === chip.value).length);
    }
    fill(byId("sentences"), found.length ? rows(found) : html("li", {}, note("No sentence on this page matches. tms explain says why one is not believed.")));
  }

  fill(byId("filters"), verdictOrder.filter((verdict) => entries.some((entry) => entry.verdict === verdict)).map((verdict) =>
    html(`button.chip.${verdict}`, { type: "button", value: verdict, on: { click: () => { only = only === verdict ? "" : verdict; list(); } } },
      dot(verdict), verdict, html("span.aside"))));
  byId("search").addEventListener("input", list);

  const total = counts.believed + counts.doubtful + counts.contested + counts.defeated;
  const shown = entries.filter((entry) => entry.verdict in counts).length;
  byId("bound").textContent = shown < total
    ? `This page holds ${number(shown)} of ${counted(total, "sentence")}, drawn from every verdict and predicate in turn. The search sees only those; tms explain has them all.`
    : `This page holds every sentence: ${number(total)}.`;

  const first = proofs[0] ?? groups[0]?.proof;
  if (first) select(first);
  else fill(byId("detail"), note("There is no sentence to show."));
  list();

  if (groups.length === 0) return;
  const open = (group) => () => { select(group.proof); byId("verdicts").scrollIntoView(); };
  fill(byId("groups"),
    groups.map((group) => html("li", {}, html("button.row", { type: "button", on: { click: open(group) } },
      badge(group.kind), html("span", {}, html("span.title", {}, group.title), sentence(group.proof[0].sentence))))),
    omittedGroups > 0 && html("li", {}, note(`… and ${counted(omittedGroups, "smaller group")}, which tms explain --all lists`)));
}
