// Building elements. Users' text reaches the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter(Boolean);
const fill = (element, ...children) => element.replaceChildren(...present(children));

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, children);
  return element;
}

function button(attributes, text, action) {
  const element = make("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", action);
  return element;
}

const link = (href, ...children) => make("a", { href }, children);
const note = (text, tag = "span") => make(tag, { class: "note" }, text);
const chips = (title, items) =>
  items.length > 0 && make("div", { class: "chips" }, title && note(title), items);

const range = (start, stop) => Array.from({ length: stop - start }, (_, at) => start + at);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const number = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(share < 0.095 ? 1 : 0)}%`;

function once(compute) {
  let value;
  return () => (value ??= compute());
}

/** Marks the list's link to what is open, and scrolls the list to it. */
function markCurrent(list, path) {
  const links = [...list.querySelectorAll("a")];
  const current = links.find((each) => each.hash.split("?")[0] === `#${path}`);
  for (const each of links) {
    each.tabIndex = each === (current ?? links[0]) ? 0 : -1;
    each.ariaCurrent = each === current ? "true" : null;
  }
  const top = current ? current.offsetTop - list.scrollTop : 0;
  if (top < 0 || top > list.clientHeight - 30) list.scrollTop += top - list.clientHeight / 2;
}
