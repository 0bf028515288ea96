// The box that asks the server. The token stays in this tab, and goes out only as a header.

const matchesShown = 200;

function matchTable({ count, failed, matches }) {
  const shown = matches.slice(0, matchesShown);
  const names = [...new Set(shown.flatMap((match) => Object.keys(match.bindings)))];
  const cell = (value) => html("td", {}, html("code", {}, value === null ? "nil" : String(value ?? "")));
  return html("div.matches", {},
    note(counted(count, "match", "matches"), shown.length < count && `, of which the first ${shown.length} are shown`,
      failed > 0 && `; ${number(failed)} more failed, so answers may be missing`),
    shown.length > 0 && html("table", {},
      html("tr", {}, names.map((name) => html("th", {}, name)), html("th")),
      shown.map((match) => html("tr", {}, names.map((name) => cell(match.bindings[name])), html("td", {}, badge(match.status))))));
}

// A number keeps its own digits, which a double may not hold. A class is small.
const keepDigits = (key, value, context) =>
  (typeof value === "number" && key.startsWith("?") ? context?.source ?? value : value);

async function request(path, signal) {
  const token = byId("token").value.trim();
  // A page about a context, or about a moment, asks about the same.
  const url = new URL(path, location.href);
  for (const [name, value] of new URLSearchParams(location.search)) url.searchParams.set(name, value);
  const response = await fetch(url, { signal, cache: "no-store", headers: token ? { Authorization: `Bearer ${token}` } : {} });
  const text = await response.text();
  if (response.ok) return JSON.parse(text, keepDigits);
  if (response.status === 401) throw new Error(token ? "The server does not accept this token." : "The server needs its token: type it above.");
  throw new Error((response.headers.get("Content-Type")?.includes("json") && JSON.parse(text).error) || text || response.statusText);
}

const complaint = (error) => html("p.error", { role: "alert" }, error.message);

// unlock fetches the report that a page served without the token lacks.
async function unlock() {
  const locked = () => document.querySelector("template");
  sessionStorage.setItem("token", byId("token").value);
  if (!locked() || !byId("token").value.trim()) return;
  try {
    const report = await request("v1/report");
    if (!locked()) return;
    byId("answer").querySelector(".error")?.remove();
    document.querySelector("h1").textContent = report.title;
    showReport(report);
  } catch (error) {
    fill(byId("answer"), complaint(error));
  }
}

// takeToken takes the token out of the URL, so that it is not copied or bookmarked with it.
function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) history.replaceState(null, "", location.pathname + location.search);
  byId("token").value = given ?? sessionStorage.getItem("token") ?? "";
  unlock();
}

function startLive() {
  takeToken();
  addEventListener("hashchange", takeToken);
  byId("token").addEventListener("change", unlock);
  byId("token").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || byId("question").value) return;
    event.preventDefault(); // or the browser would ask for a question
    byId("question").focus();
  });
  let pending;
  async function ask(mode, text) {
    pending?.abort();
    const { signal } = (pending = new AbortController());
    byId("question").value = text;
    fill(byId("answer"), note("Asking…"));
    try {
      const answer = await request(`v1/${mode}?${mode === "query" ? "q" : "s"}=${encodeURIComponent(text)}`, signal);
      fill(byId("answer"), mode === "query" ? matchTable(answer) : [
        answer.explanations.map((e) => explanation(e.steps, (cited) => () => ask("explain", cited))),
        answer.omitted > 0 && note(`… and ${counted(answer.omitted, "more match", "more matches")}`),
      ]);
    } catch (error) {
      if (!signal.aborted) fill(byId("answer"), complaint(error));
    }
  }
  byId("ask").addEventListener("submit", (event) => {
    event.preventDefault();
    ask(event.submitter.value, byId("question").value);
  });
}
