// The address holds all that is shown, as in #topic-12?q=diffusion. Every control changes the address, and
// the page is drawn from the address alone, so Back and copied links always work.

function here() {
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const [, kind, digits] = path.match(/^(.*?)(?:-(\d+))?$/s);
  const options = Object.fromEntries(new URLSearchParams(query));
  return { path, kind: kind || "overview", at: digits && Number(digits), options };
}

function addressOf(path, options = {}) {
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value)).toString();
  return `#${path}${query && "?"}${query}`;
}

const announce = (how) => dispatchEvent(new CustomEvent("address", { detail: how }));
const rememberScroll = () => history.replaceState({ scroll: scrollY }, "");

/** Goes somewhere new, which Back undoes. */
function go(address, how = "link") {
  rememberScroll();
  if (address !== location.hash) history.pushState(null, "", address);
  announce(how);
}

/** Records a small change to what is shown, such as an opened list, which needs no step of Back. */
function amend(changes) {
  const { path, options } = here();
  history.replaceState(history.state, "", addressOf(path, { ...options, ...changes }));
}

/** A search is one step of Back, however many letters it has. */
function searchAt(path, q) {
  if (here().path !== path || !here().options.q) return go(addressOf(path, { q }), "typing");
  history.replaceState(null, "", addressOf(path, { q }));
  announce("typing");
}

/** The first of many items, and a button for more. The option `key` of the address says how many. */
function inPortions(holder, items, { key, size, draw, including = -1 }) {
  let shown = 0;
  const more = button({ class: "more" }, "", () => {
    const [next] = add(size);
    amend({ [key]: shown });
    (next.querySelector("a") ?? next).focus();
  });
  function add(count) {
    const added = items.slice(shown, (shown += count)).map(draw);
    for (const each of added) holder.append(each);
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    more.hidden = shown >= items.length;
    return added;
  }
  add(Math.max(size, Number(here().options[key]) || 0, items.indexOf(including) + 1));
  return [holder, more];
}

history.scrollRestoration = "manual";
addEventListener("popstate", () => announce("history"));
addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href^='#']");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(anchor.hash, anchor.closest(".list") ? "list" : "link");
});
