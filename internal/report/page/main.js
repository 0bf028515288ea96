const { contents, profile } = JSON.parse(byId("data").textContent);
if (contents) {
  showSummary(contents.counts);
  showVerdicts(contents);
}
if (profile) showProfile(profile);
if (byId("live")) startLive();

let dark = matchMedia("(prefers-color-scheme: dark)").matches;
byId("theme").addEventListener("click", () => {
  dark = !dark;
  document.documentElement.style.colorScheme = dark ? "dark" : "light";
});
