// Sorting, searching and folding of tables. Without this script every page still reads in full.
"use strict";

{
  const SEARCH_FROM_ROWS = 25;
  const collator = new Intl.Collator(undefined, { numeric: true });
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function sort(table, heading) {
    const keyed = [...table.tBodies[0].rows].map((row) => {
      const cell = row.cells[heading.cellIndex];
      return { row, key: cell.dataset.key ?? cell.textContent.trim() };
    });
    const isNumber = keyed.every(({ key }) => !Number.isNaN(Number(key)));
    const order = heading.getAttribute("aria-sort");
    const isDescending = order ? order === "ascending" : isNumber && !heading.classList.contains("rank");
    const compare = isNumber ? (a, b) => a - b : collator.compare;
    // Blanks come last either way.
    keyed.sort((a, b) => (a.key === "") - (b.key === "") || compare(a.key, b.key) * (isDescending ? -1 : 1));
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
    for (const { row } of keyed) table.tBodies[0].append(row);
  }

  function enhance(table) {
    const rows = table.tBodies[0].rows;
    let limit = Number(table.dataset.fold) || Infinity;
    if (rows.length < limit * 1.3) limit = Infinity;
    // A table of several pages comes with a form that searches them all. Any other box belongs to no form at all,
    // or Enter would press a button in the table.
    const isPaged = "paged" in table.dataset;
    const search = isPaged
      ? document.querySelector(".search .find")
      : make("input", { type: "search", className: "find", placeholder: "Find", ariaLabel: "Find a row" });
    const more = make("button", { type: "button", className: "unfold", textContent: `Show all ${rows.length}` });
    const nothing = make("p", { className: "empty", role: "status" });
    const searched = search.value;

    function show() {
      const wanted = search.value === searched ? "" : plain(search.value.trim());
      [...rows].forEach((row, index) => {
        const name = row.querySelector(".name a") ?? row.querySelector(".name") ?? row;
        row.hidden = wanted ? !plain(name.textContent).includes(wanted) : index >= limit;
      });
      more.hidden = Boolean(wanted) || limit === Infinity;
      nothing.hidden = !wanted || [...rows].some((row) => !row.hidden);
      nothing.textContent = isPaged ? "Nothing on this page matches. Search all pages." : "Nothing matches.";
    }

    for (const heading of table.tHead.rows[0].cells) {
      if (!heading.textContent || heading.classList.contains("unsorted")) continue;
      const button = make("button", { type: "button", textContent: heading.textContent });
      button.addEventListener("click", () => {
        sort(table, heading);
        show();
      });
      heading.replaceChildren(button);
    }
    search.addEventListener("input", show);
    more.addEventListener("click", () => {
      limit = Infinity;
      show();
    });
    if (!isPaged && rows.length >= SEARCH_FROM_ROWS) {
      search.setAttribute("form", "none");
      search.value = new URLSearchParams(location.search).get("find") ?? "";
      table.parentNode.before(search);
    }
    table.after(nothing);
    table.parentNode.after(more);
    show();
  }

  document.querySelectorAll("table[data-sortable]").forEach(enhance);
}
