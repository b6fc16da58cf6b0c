const [text, notice, picture, definition] = ["text", "status", "picture", "definition"].map(
  (id) => document.getElementById(id),
);
const PARTS = ".fs-frame, .fs-bar";
let timer, drawing;

async function ask(path, options) {
  const response = await fetch(path, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server does not answer.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

async function draw() {
  // An older answer must never replace a newer one.
  drawing?.abort();
  drawing = new AbortController();
  picture.ariaBusy = true;
  try {
    const body = JSON.stringify({ text: text.value });
    const response = await ask("picture", { method: "POST", body, signal: drawing.signal });
    // The server has escaped the user's text.
    picture.innerHTML = await response.text();
    for (const part of picture.querySelectorAll(PARTS)) Object.assign(part, { tabIndex: 0, role: "button" });
    notice.textContent = "";
  } catch (error) {
    if (error.name === "AbortError") return;
    picture.replaceChildren();
    notice.textContent = error.message;
  }
  picture.ariaBusy = false;
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

async function define(part) {
  const name = part?.closest("[data-frame]").dataset.frame;
  if (!name) return;
  const frame = await (await ask("frames/" + encodeURIComponent(name))).json();
  const chosen = frame.roles.filter((role) => part.matches(".fs-bar") && role.name === part.textContent);
  const roles = [...new Set([...chosen, ...frame.roles])].flatMap((role) => {
    const row = [element("dt", role.name + " ", element("small", role.core_type)), element("dd", role.definition)];
    for (const cell of row) cell.classList.toggle("chosen", chosen.includes(role));
    return row;
  });
  const close = Object.assign(element("button", "Close"), { onclick: () => (definition.hidden = true) });
  const words = element("p", "Evoked by: " + frame.lexical_units.join(", "));
  definition.replaceChildren(close, element("h2", frame.name), element("p", frame.definition), element("dl", ...roles), words);
  definition.hidden = false;
  definition.scrollTop = 0;
  definition.querySelector("dd.chosen")?.scrollIntoView({ block: "nearest" });
}

function choose(event) {
  define(event.target.closest(PARTS)).catch((error) => (notice.textContent = error.message));
}

text.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(draw, 250);
});
picture.addEventListener("click", choose);
picture.addEventListener("keydown", (event) => event.key === "Enter" && choose(event));
draw();
