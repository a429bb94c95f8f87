// A cell that starts with a number sorts by it. Empty cells stay last either way.
const number = (text) => parseFloat(text.replaceAll(",", ""));
for (const button of document.querySelectorAll("th button")) button.parentNode.onclick = ({currentTarget: heading}) => {
  const body = heading.closest("table").tBodies[0], sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
  rows.sort(([a], [b]) => !a - !b || sign * (number(a) - number(b) || a.localeCompare(b, "en", {numeric: true})));
  body.append(...rows.map(([, row]) => row));
};

// A row stays if it holds every word.
for (const box of document.querySelectorAll("input")) box.oninput = () => {
  const words = box.value.toLowerCase().split(/\s+/);
  for (const row of box.parentNode.querySelector("tbody").rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
};

// The further names of a row stay in view too, as far as they leave room for the values.
const pinning = new ResizeObserver((changes) => {
  for (const {target: frame} of changes) {
    const table = frame.firstChild;
    let left = 0;
    for (const heading of table.tHead.querySelectorAll(".name")) {
      const fits = !left || left + heading.offsetWidth < 0.7 * frame.clientWidth;
      const offset = fits ? `${left}px` : "";
      left += heading.offsetWidth;
      queueMicrotask(() => {
        for (const row of table.rows) Object.assign(row.cells[heading.cellIndex].style, {left: offset, zIndex: fits ? "" : 0});
      });
    }
  }
});
for (const frame of document.querySelectorAll(".table .scroll")) pinning.observe(frame);

let folded = [];
onbeforeprint = () => (folded = [...document.querySelectorAll("details:not([open])")]).forEach((each) => each.open = true);
onafterprint = () => folded.forEach((each) => each.open = false);
