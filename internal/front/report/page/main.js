// showReport lays out the sections that a report has. The page has none until then.
function showReport({ contents, profile }) {
  for (const layout of document.querySelectorAll("template")) layout.replaceWith(layout.content);
  const has = { summary: contents, verdicts: contents, causes: contents?.groups.length, profile };
  for (const id in has) if (!has[id]) document.querySelectorAll(`#${id}, nav a[href="#${id}"]`).forEach((part) => part.remove());
  if (contents) {
    showSummary(contents.counts);
    showVerdicts(contents);
  }
  if (profile) showProfile(profile);
}

const embedded = JSON.parse(byId("data").textContent);
if (embedded.contents || embedded.profile) showReport(embedded);
if (byId("live")) startLive();

let dark = matchMedia("(prefers-color-scheme: dark)").matches;
byId("theme").addEventListener("click", () => {
  dark = !dark;
  document.documentElement.style.colorScheme = dark ? "dark" : "light";
});
