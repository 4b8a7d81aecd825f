// All text reaches the page as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const percent = (chance) => `${Math.round(100 * chance)}%`;
let health, asked = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function complain(message) {
  Object.assign(byId("error"), { textContent: message, hidden: !message });
}

async function send(url, options) {
  complain("");
  const response = await fetch(url, { method: "POST", ...options });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(body.detail ?? `The server refused the request (${response.status}).`);
}

function explain(suggestion, text, button) {
  for (const row of document.querySelectorAll("button.row")) row.ariaPressed = row === button;
  const phrases = suggestion.phrases.map((phrase) => phrase.replace(/[^\p{L}\p{N}]+/gu, "[^\\p{L}\\p{N}]+"));
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(${phrases.join("|") || "(?!)"})(?![\\p{L}\\p{N}])`, "giu");
  const pieces = text.split(pattern).map((piece, n) => (n % 2 ? element("mark", {}, piece) : piece));
  byId("marked").replaceChildren(...pieces);
  byId("explained").textContent = suggestion.symbol;
  const similar = suggestion.similar_patents.join(", ");
  byId("patents").textContent = similar && `Most similar training patents with this symbol: ${similar}`;
  byId("evidence").hidden = false;
}

function treeOf(suggestions) {
  const root = { children: new Map() };
  for (const suggestion of suggestions) {
    let node = root;
    // Sections and classes show in the symbol.
    for (const step of [...suggestion.ancestors.slice(2), suggestion]) {
      if (!node.children.has(step.symbol)) node.children.set(step.symbol, { ...step, children: new Map() });
      node = node.children.get(step.symbol);
    }
    // A main group is also a subgroup. Its row shows the group's probability.
    node.suggestion ??= suggestion;
  }
  return root;
}

function branches(node, text) {
  return [...node.children.values()].map((child) => {
    const { symbol, title, suggestion } = child;
    const row = element(suggestion ? "button" : "div", { className: "row", title: title ?? "" },
      element("span", { className: "symbol" }, symbol),
      element("span", { className: "name" }, title ?? ""));
    if (suggestion) {
      row.append(element("progress", { value: suggestion.probability }),
        element("span", { className: "chance" }, percent(suggestion.probability)));
      row.onclick = () => explain(suggestion, text, row);
    }
    return element("li", {}, row, element("ul", {}, ...branches(child, text)));
  });
}

function verdictOf(result) {
  const team = result.team ? ` Team: ${result.team}.` : "";
  if (result.status === "no text") return "There is no word to go by.";
  if (result.decided_symbol) return `Decided: ${result.decided_symbol}, at ${percent(result.decided_probability)}.${team}`;
  const why = result.unfamiliar ? "the text is unlike the training data" : "no symbol reaches the precision";
  return `Refer to a person: ${why}.${team}`;
}

byId("form").onsubmit = async (event) => {
  event.preventDefault();
  const title = byId("title").value, pasted = byId("text").value, turn = ++asked;
  const body = JSON.stringify({
    documents: [{ title, ...(pasted && { [health.text_field]: pasted }) }],
    level: byId("level").value, precision: Number(byId("precision").value), top_k: 4, evidence: true,
  });
  byId("tree").replaceChildren();
  byId("evidence").hidden = byId("verdict").hidden = true;
  try {
    const response = await send("classify", { body, headers: { "Content-Type": "application/json" } });
    const [result] = (await response.json()).results;
    if (turn !== asked) return;
    Object.assign(byId("verdict"), { textContent: verdictOf(result), className: result.status, hidden: false });
    byId("tree").replaceChildren(...branches(treeOf(result.suggestions), `${title}\n${pasted}`.trim()));
    document.querySelector("button.row")?.click();
  } catch (error) {
    complain(error.message);
  }
};

async function upload(file) {
  if (!file) return;
  const format = /\.csv$/i.test(file.name) ? "csv" : "xlsx";
  const query = new URLSearchParams({ format, level: byId("level").value, precision: byId("precision").value });
  byId("progress").textContent = `Classifying ${file.name}…`;
  try {
    if (file.size > health.limits.bytes) throw new Error(`A file may have ${health.limits.bytes >> 20} MB.`);
    const response = await send(`classify/file?${query}`, { body: file });
    const download = `${file.name.replace(/\.[^.]*$/, "")}_classified.${format}`;
    const link = element("a", { href: URL.createObjectURL(await response.blob()), download }, download);
    byId("progress").replaceChildren("Done: ", link);
    link.click();
  } catch (error) {
    byId("progress").textContent = "";
    complain(error.message);
  }
  byId("file").value = "";
}

byId("file").onchange = () => upload(byId("file").files[0]);
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", kind === "dragover");
    if (kind === "drop") upload(event.dataTransfer.files[0]);
  });
}

fetch("health").then((response) => response.json()).then((found) => {
  health = found;
  byId("model").textContent = `${health.scheme_edition} · model ${health.model_version}`;
  byId("synthetic").hidden = !health.model_version.includes("synthetic");
  byId("level").append(...health.levels.map((level) => element("option", { selected: true }, level)));
});
