"use strict";

const search = document.getElementById("search");

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && document.activeElement !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.select();
  }
});

const table = document.getElementById("contracts");
if (table) filterAsTyped(table.tBodies[0], document.getElementById("tally"));

// The search index has an entry for each row, in the same order.
function filterAsTyped(body, tally) {
  const fold = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("_", " ");
  const entries = window.searchIndex.map((entry, i) => {
    const fields = entry.fields.map(([path, anchor, about]) => ({ path, anchor, text: fold(`${path} ${about}`) }));
    const name = fold(entry.name);
    const own = `${name} ${fold(entry.text)}`;
    return { row: body.rows[i], name, own, fields, all: `${own} ${fields.map((field) => field.text).join(" ")}` };
  });
  const everything = tally.textContent;

  function filter() {
    const words = fold(search.value).split(/\s+/).filter(Boolean);
    const has = (text) => words.every((word) => text.includes(word));
    const rank = (entry) => [entry.name === words.join(" "), has(entry.name), has(entry.own), true].indexOf(true);
    const found = entries.filter((entry) => has(entry.all)).sort((a, b) => rank(a) - rank(b));
    for (const entry of found) {
      const missing = words.filter((word) => !entry.name.includes(word));
      showFields(entry.row, entry.fields.filter((field) => missing.length > 0 && missing.every((word) => field.text.includes(word))));
    }
    body.replaceChildren(...found.map((entry) => entry.row));
    table.hidden = found.length === 0;
    tally.textContent = words.length > 0 ? `${found.length || "None"} of ${entries.length} ${found.length > 1 ? "match" : "matches"}.` : everything;
  }

  search.addEventListener("input", () => {
    filter();
    history.replaceState(null, "", search.value ? `?q=${encodeURIComponent(search.value)}` : location.pathname);
  });
  search.form.addEventListener("submit", (event) => {
    event.preventDefault();
    body.querySelector("a")?.click();
  });
  // The arrows lead from the search box through the results.
  document.addEventListener("keydown", (event) => {
    const stops = [search, ...body.querySelectorAll("th > a")];
    const at = stops.indexOf(document.activeElement);
    const next = at >= 0 && stops[at + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (next) {
      event.preventDefault();
      next.focus();
    }
  });

  search.value = new URLSearchParams(location.search).get("q") ?? search.value;
  if (search.value) {
    filter();
    search.focus();
  }
}

function showFields(row, fields) {
  const most = 6;
  row.querySelector(".hits")?.remove();
  if (fields.length === 0) return;
  const hits = document.createElement("p");
  hits.className = "hits";
  for (const field of fields.slice(0, most)) {
    const link = document.createElement("a");
    link.href = `${row.querySelector("a").getAttribute("href")}#${field.anchor}`;
    link.textContent = field.path;
    hits.append(link, " ");
  }
  if (fields.length > most) hits.append(`and ${fields.length - most} more`);
  row.cells[0].append(hits);
}
