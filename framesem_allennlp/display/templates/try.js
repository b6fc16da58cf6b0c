const [text, notice, picture, dialog, title, entry, closer] = [
  "text", "status", "picture", "definition", "name", "entry", "close",
].map((id) => document.getElementById(id));
const MILLISECONDS = { typing: 250, retry: 2000, slow: 5000, hung: 60000 };
let typing, drawing, defining;

// The server has read the request and will not have it, so there is no use in asking again.
class Refusal extends Error {}

async function askOnce(path, options, signal) {
  const response = await fetch(path, { ...options, signal }).catch(() => null);
  const body = await response?.text().catch(() => null);
  if (body == null) throw new Error("The server does not answer.");
  if (response.ok) return body;
  // A proxy answers with a page of its own.
  const isOurs = response.headers.get("content-type") === "application/json";
  const message = (isOurs && JSON.parse(body).error) || `The request failed with status ${response.status}.`;
  const mayPass = response.status >= 500 || [408, 429].includes(response.status);
  throw new (mayPass ? Error : Refusal)(message.replace(" Try again soon.", ""));
}

// Asks until there is an answer, which it gives to `show`, or until `signal` ends its use.
async function ask(path, options, signal, show) {
  while (!signal.aborted) {
    const slow = setTimeout(() => (notice.textContent = "The server is slow to answer. Still waiting…"), MILLISECONDS.slow);
    try {
      const body = await askOnce(path, options, AbortSignal.any([signal, AbortSignal.timeout(MILLISECONDS.hung)]));
      notice.textContent = "";
      return show(body);
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Refusal) throw error;
      notice.textContent = error.message + " Trying again…";
    } finally {
      clearTimeout(slow);
    }
    await new Promise((resume) => setTimeout(resume, MILLISECONDS.retry));
  }
}

function show(markup) {
  closeDefinition();
  // The server has escaped the user's text.
  picture.innerHTML = markup;
  picture.ariaBusy = false;
  for (const part of picture.querySelectorAll("[data-frame]:not([data-frame=''])")) {
    // Tab stops once at each frame and role.
    part.tabIndex = part.matches(".fs-target, .fs-before, :empty") ? -1 : 0;
    if (!part.tabIndex) Object.assign(part, { role: "button", ariaHasPopup: "dialog" });
  }
}

async function draw() {
  // An older answer must never replace a newer one.
  drawing?.abort();
  drawing = new AbortController();
  picture.ariaBusy = true;
  try {
    if ([...text.value].length > SETTINGS.limit) throw new Refusal(SETTINGS.tooLong);
    await ask("picture", { method: "POST", body: JSON.stringify({ text: text.value }) }, drawing.signal, show);
  } catch (refusal) {
    show("");
    notice.textContent = refusal.message;
  }
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function openDefinition(part, frame) {
  const meaning = (defined) => defined.definition || `${SETTINGS.lexicon} gives no definition.`;
  const rows = (roles, className) => element("dl", "", ...roles.flatMap((role) => [
    element("dt", className, role.name + " ", element("small", "", role.core_type)),
    element("dd", className, meaning(role)),
  ]));
  const chosen = frame.roles.filter((role) => part.matches(".fs-bar") && role.name === part.textContent);
  title.textContent = frame.name;
  entry.replaceChildren(
    // A phone shows no tooltip.
    element("p", "found", part.title),
    rows(chosen, "chosen"),
    element("p", "", meaning(frame)),
    rows(frame.roles.filter((role) => !chosen.includes(role)), ""),
    element("p", "", "Evoked by: " + frame.lexical_units.join(", ")),
  );
  // A dialog gives the focus back to whatever had it when it opened.
  dialog.close();
  part.focus({ preventScroll: true });
  // It is not modal, so that the next bar or the text is one click away.
  dialog.show();
  dialog.scrollTop = 0;
  part.scrollIntoView({ block: "nearest" });
}

function closeDefinition() {
  defining?.abort();
  dialog.close();
}

function choose(event) {
  const part = event.target.closest("[data-frame]");
  if (!part?.dataset.frame) return;
  event.preventDefault();
  defining?.abort();
  defining = new AbortController();
  const open = (body) => openDefinition(part, JSON.parse(body));
  ask("frames/" + encodeURIComponent(part.dataset.frame), {}, defining.signal, open).catch(
    (refusal) => (notice.textContent = refusal.message),
  );
}

text.addEventListener("input", () => {
  closeDefinition();
  clearTimeout(typing);
  typing = setTimeout(draw, MILLISECONDS.typing);
});
picture.addEventListener("click", choose);
picture.addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && choose(event));
closer.addEventListener("click", closeDefinition);
document.addEventListener("keydown", (event) => event.key === "Escape" && closeDefinition());
// After Back, the browser restores what was typed only once the script has run.
window.addEventListener("pageshow", () => setTimeout(draw));
