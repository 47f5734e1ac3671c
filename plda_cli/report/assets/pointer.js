// Pointer and keyboard.

const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
let pointed;

function point(element) {
  pointed?.classList.remove("pointed");
  pointed = element;
  const tip = byId("tip");
  tip.textContent = element ? (element.dataset.tip ?? element.ariaLabel) : "";
  if (!element) return;
  element.classList.add("pointed");
  const { left, top, bottom } = element.getBoundingClientRect();
  tip.style.left = "0";
  const { offsetWidth, offsetHeight } = tip;
  tip.style.left = `${Math.max(8, Math.min(left, document.documentElement.clientWidth - offsetWidth - 8))}px`;
  tip.style.top = `${bottom + offsetHeight + 16 > innerHeight ? top - offsetHeight - 8 : bottom + 8}px`;
}

/** The part under the pointer or else the nearest within `reach` pixels, since a finger is wider than a mark. */
function partAt({ target, clientX, clientY }, parts, reach) {
  if (parts.includes(target)) return target;
  let nearest;
  for (const part of reach ? parts : []) {
    const { left, right, top, bottom } = part.getBoundingClientRect();
    const distance = Math.hypot(
      Math.max(left - clientX, clientX - right, 0),
      Math.max(top - clientY, clientY - bottom, 0),
    );
    if (distance < reach) [nearest, reach] = [part, distance];
  }
  return nearest;
}

/** Lets pointer and arrow keys visit the parts of `holder`. A click or Enter goes to a part's `data-to`. */
function explorable(holder, parts, reach = 0) {
  const follow = (part) => (part?.dataset.to ? go(part.dataset.to) : point(part));
  holder.tabIndex = 0;
  holder.addEventListener("pointermove", (event) => point(partAt(event, parts, reach)));
  holder.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && point());
  holder.addEventListener("blur", () => point());
  holder.addEventListener(
    "click",
    (event) => getSelection().isCollapsed && follow(partAt(event, parts, reach)),
  );
  holder.addEventListener("keydown", (event) => {
    const at = parts.indexOf(pointed);
    if (event.key === "Enter" && at >= 0) follow(pointed);
    if (!STEPS[event.key] || !parts.length) return;
    event.preventDefault();
    const next = parts[Math.max(0, Math.min(parts.length - 1, at + STEPS[event.key]))];
    next.scrollIntoView({ block: "nearest", inline: "nearest" });
    point(next);
  });
}

for (const finder of document.querySelectorAll(".finder")) {
  finder.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [...finder.querySelectorAll("input, a, button:not([hidden])")];
    stops[stops.indexOf(event.target) + step]?.focus();
  });
}

addEventListener("scroll", () => point(pointed), { passive: true });
addEventListener("keydown", (event) => event.key === "Escape" && point());
