// A proof is a list of steps, the first of which is the sentence, and reasons cite steps by
// index. A fold is filled when it is first opened, so shared steps and cycles cost nothing.

const openDepth = 2;

// Each word is a block, since a line could otherwise break after the ? of a variable.
const ruleForm = (form) => html("code.rule", {}, form.split(" ").map((word) => [html("span", {}, word), " "]));

function proofTree(steps) {
  const shown = new Set([0]);

  const reasons = (step, depth) =>
    html("ul.reasons", {}, step.reasons.map((reason) =>
      html(`li.reason.${reason.kind}`, {},
        html("span.says", {}, reason.text),
        depth === 0 && reason.kind === "derived" && reason.rule && !reason.text.includes(reason.rule.form) && ruleForm(reason.rule.form),
        (reason.from ?? []).map((i) => cited(i, depth + 1)),
        reason.from && reason.omitted > 0 && note(`… and ${number(reason.omitted)} more`))));

  function cited(i, depth) {
    const step = steps[i], [first] = step.reasons;
    const line = (aside) => [dot(step.verdict), sentence(step.sentence),
      step.verdict !== "believed" && badge(step.verdict), html("span.aside", {}, aside)];
    if (step.cut) return html("div.step", {}, line("the proof is cut here; tms explain shows the rest"));
    if (step.reasons.length <= 1 && !first?.from) return html("div.step", {}, line(first?.text));
    const again = shown.has(i);
    shown.add(i);
    const fold = html(again ? "details.again" : "details", {},
      html("summary.step", { title: first.rule?.form }, line(again ? "as elsewhere in this proof" : className(step.class))));
    fold.unfold = () => {
      if (fold.children.length === 1) fold.append(reasons(step, depth));
      fold.open = true;
    };
    fold.addEventListener("toggle", () => fold.open && fold.unfold());
    if (!again && depth <= openDepth) fold.unfold();
    return fold;
  }

  return reasons(steps[0], 0);
}

function unfoldAll(tree) {
  for (let fold; (fold = tree.querySelector("details:not(.again):not([open])")); ) fold.unfold();
}

// explanation shows a proof whole. visit(sentence) returns what a click on its box does, if anything.
function explanation(steps, visit) {
  const [root] = steps, tree = proofTree(steps);
  const button = (label, click) => html("button.quiet", { type: "button", on: { click } }, label);
  return html("article.explanation", {},
    html("h3", {}, sentence(root.sentence), badge(root.verdict), html("span.aside", {}, className(root.class))),
    steps.length > 1 && proofGraph(steps, visit),
    html("div.toolbar", {}, html("h4", {}, "Reasons"), tree.querySelector("details") && [
      button("Unfold all", () => unfoldAll(tree)),
      button("Fold all", () => tree.querySelectorAll("details").forEach((fold) => (fold.open = false))),
    ]),
    tree);
}
