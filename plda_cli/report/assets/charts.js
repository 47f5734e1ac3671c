// Charts come as finished SVG. Here they become explorable, and can be saved.

const REACH = 16;
const LEAST_SCALE = 0.8; // a wide chart shrinks only so far, and then scrolls

function activate(chart) {
  const picture = chart.querySelector("svg");
  const marks = [...picture.querySelectorAll("[role=img]")];
  if (marks.length) explorable(chart, marks, REACH);
  picture.style.minWidth = `${LEAST_SCALE * picture.getAttribute("width")}px`;
  picture.style.maxWidth = `${(chart.closest("#map") ? 1.6 : 1.2) * picture.getAttribute("width")}px`;
  return chart;
}

const parsed = (svg) => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
const chartOf = (svg, title) =>
  activate(make("div", { class: "chart", role: "group", "aria-label": title }, parsed(svg)));

function saveButton(name, chart) {
  return button({ class: "plain" }, "Save as SVG", () => {
    const picture = chart.querySelector("svg").cloneNode(true);
    picture.removeAttribute("style");
    const svg = new XMLSerializer().serializeToString(picture);
    make("a", {
      href: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`,
      download: `${name}.svg`,
    }).click();
  });
}

for (const figure of document.querySelectorAll("figure")) {
  const chart = activate(figure.querySelector(".chart"));
  figure.querySelector("figcaption").append(" ", saveButton(figure.id.replace("chart-", ""), chart));
}
