// One page of a table. The server sorts and filters, and this sends it the reader's query.

import { renderer } from "./component.js";
import { element, setText } from "./panel.js";

const TYPING_PAUSE = 250; // milliseconds
const EMPTY = "="; // the filter for empty cells

const button = (text, more) => element("button", { type: "button", textContent: text, ...more });

// A disabled button would lose the keyboard's focus, so one that leads nowhere only looks disabled.
function pager(labels, turn) {
  const count = element("span", { role: "status" });
  let [page, pages] = [0, 1];
  const goals = [() => 0, () => Math.max(0, page - 1), () => Math.min(pages - 1, page + 1), () => pages - 1];
  const buttons = ["«", "‹", "›", "»"].map((sign, at) =>
    button(sign, { ariaLabel: labels[at], onclick: () => goals[at]() !== page && turn(goals[at]()) }),
  );
  const show = (text, ...where) => {
    [page, pages] = where;
    setText(count, text);
    buttons.forEach((each, at) => {
      each.ariaDisabled = goals[at]() === page;
      each.hidden = pages === 1;
    });
  };
  return { node: element("div", { className: "grid-pager" }, count, ...buttons), show };
}

function mount(root) {
  let data, query, component, timer, drawnColumns;
  let headings = [];
  const isNarrow = matchMedia("(max-width: 640px)").matches;

  function ask(changes, pause = 0) {
    query = { ...query, ...changes };
    clearTimeout(timer);
    timer = setTimeout(() => component.setStateValue("query", { ...query, layout: data.layout }), pause);
    showQuery();
  }

  const searchBox = (label, oninput) =>
    element("input", { type: "search", placeholder: label, ariaLabel: label, maxLength: 200, oninput });
  const search = searchBox(gettext("Search all cells"), () => ask({ search: search.value, page: 0 }, TYPING_PAUSE));
  const columnSearch = searchBox(gettext("Find a column"), () =>
    ask({ column_search: columnSearch.value, column_page: 0 }, TYPING_PAUSE),
  );
  const clear = button(gettext("Show all rows"), {
    onclick() {
      ask({ filters: {}, search: "", page: 0 });
      fillBoxes();
      search.focus();
    },
  });
  const rowPager = pager(
    [gettext("First rows"), gettext("Earlier rows"), gettext("Later rows"), gettext("Last rows")],
    (page) => ask({ page }),
  );
  const columnPager = pager(
    [gettext("First columns"), gettext("Earlier columns"), gettext("Later columns"), gettext("Last columns")],
    (page) => ask({ column_page: page }),
  );
  const [head, body] = [element("thead"), element("tbody")];
  const scroller = element("div", { className: "grid-sheet", role: "region", tabIndex: 0 });
  scroller.append(element("table", {}, head, body));
  const help = element("p", { className: "grid-help", role: "status" });
  const columnTools = element("div", { className: "grid-tools" }, columnSearch, columnPager.node);
  const tools = element("div", { className: "grid-tools" }, search, clear, rowPager.node);
  root.replaceChildren(tools, columnTools, scroller, help);

  function filterBox({ place, name, kind, choices }) {
    const ariaLabel = gettext("Filter {column}", { column: name });
    const options = choices && [["", gettext("All")], ...choices, [EMPTY, gettext("(empty)")]];
    const placeholder = { number: "> 5", date: "2024-12", text: gettext("Filter") }[kind];
    const box = options
      ? element("select", { ariaLabel }, ...options.map(([value, text]) => new Option(text, value)))
      : element("input", { type: "text", ariaLabel, placeholder, size: 1, maxLength: 200, autocomplete: "off" });
    box.oninput = () => ask({ filters: { ...query.filters, [place]: box.value }, page: 0 }, options ? 0 : TYPING_PAUSE);
    box.onfocus = box.onblur = showHelp;
    return box;
  }

  // Each column with its cells. A phone shows only a few at a time, so there the leading ones come first.
  function shownColumns() {
    const columns = data.columns.map((column, at) => ({ ...column, cells: data.cells[at] }));
    const leads = ({ place }) => data.leading.includes(place);
    return isNarrow ? columns.sort((first, second) => leads(second) - leads(first)) : columns;
  }

  function drawHead() {
    headings = shownColumns().map((column) => {
      const { place, name, remark, kind } = column;
      const onclick = () => {
        const [sorted, descending] = query.sort ?? [];
        ask({ sort: sorted !== place ? [place, false] : descending ? null : [place, true], page: 0 });
      };
      const sorter = button(name, { onclick, title: gettext("Sort by {column}", { column: name }) });
      const cell = element("th", { scope: "col", className: kind }, sorter, element("small", { textContent: remark }));
      return { ...column, cell, box: filterBox(column) };
    });
    const extras = () => [data.open, data.thumbnails].filter(Boolean).map(() => element("td"));
    head.replaceChildren(
      element("tr", {}, ...extras(), ...headings.map(({ cell }) => cell)),
      element("tr", {}, ...extras(), ...headings.map(({ box }) => element("td", {}, box))),
    );
    fillBoxes();
  }

  function fillBoxes() {
    if (search.value !== query.search) search.value = query.search;
    if (columnSearch.value !== query.column_search) columnSearch.value = query.column_search;
    for (const { place, box } of headings) box.value = query.filters[place] ?? "";
  }

  function showQuery() {
    const [sorted, descending] = query.sort ?? [];
    for (const { place, cell } of headings)
      cell.ariaSort = place !== sorted ? null : descending ? "descending" : "ascending";
    clear.hidden = !query.search && !Object.values(query.filters).some(Boolean);
  }

  function showHelp() {
    const wrong = headings.find(({ place }) => data.unreadable.includes(place));
    const { kind, choices } = wrong ?? headings.find(({ box }) => box === document.activeElement) ?? {};
    const how = {
      number: gettext("Type a number such as 5, > 5 or 2..7. Type = alone for the empty cells."),
      date: gettext("Type a date such as 2024, > 2024-03 or 2024-03-01..2024-03-15."),
      text: choices ? "" : gettext("Type a part of the text. Type = alone for the empty cells."),
    }[kind];
    const problem = wrong && gettext("The filter for {column} is not used.", { column: wrong.name });
    setText(help, [problem, how].filter(Boolean).join(" "));
  }

  function cellOf(text, kind) {
    if (text === null) return element("td", { className: `${kind} sealed`, textContent: gettext("sealed") });
    const className = text.length > 30 ? "long" : kind;
    return element("td", { className, textContent: text });
  }

  function drawBody() {
    const columns = shownColumns();
    const lines = data.rows.map((row, at) => {
      const line = element("tr", {}, ...columns.map(({ kind, cells }) => cellOf(cells[at], kind)));
      if (data.thumbnails) line.prepend(element("td", {}, element("img", { src: data.thumbnails[at], alt: "" })));
      const onclick = () => component.setTriggerValue("open", row);
      if (data.open) line.prepend(element("td", {}, button(data.open, { onclick })));
      return line;
    });
    body.replaceChildren(...lines);
  }

  return {
    update(latest) {
      // While the reader types, their query is newer than the one that the server has answered.
      if (data?.layout !== latest.data.layout) query = latest.data.query;
      const isSame = JSON.stringify(data) === JSON.stringify(latest.data);
      [component, data] = [latest, latest.data];
      if (isSame) return;
      const columns = JSON.stringify([data.layout, data.columns, data.open, !data.thumbnails]);
      if (columns !== drawnColumns) drawHead();
      drawnColumns = columns;
      drawBody();
      for (const { place, box } of headings) box.ariaInvalid = data.unreadable.includes(place);
      scroller.ariaLabel = data.label;
      columnTools.hidden = !data.column_count;
      rowPager.show(data.count, data.query.page, data.pages);
      columnPager.show(data.column_count, data.query.column_page, data.column_pages);
      showQuery();
      showHelp();
    },
    stop: () => clearTimeout(timer),
  };
}

export default renderer(".grid", mount);
