/* The side panel: a node's rule, counts and chart. */
/* exported showPanel, copyRule */

function ruleOf(model, node) {
  // Each clause already merges those above it on the same feature.
  const clauses = new Map();
  for (const step of model.path(node)) {
    const { clause } = model.parts(step);
    if (clause) clauses.set(model.feature[step], clause);
  }
  const premise = [...model.ruleStart, ...clauses.values()].join("\nand ");
  if (model.hides[node]) {
    return `${premise ? `if ${premise}` : "every row"}\n(${model.leaves[node]} leaves are hidden here)`;
  }
  const outcome = model.size[node] === 1 ? model.headings[model.heading[node]] : "";
  if (!premise) return outcome ? `always ${outcome}` : "every row";
  return `if ${premise}${outcome ? `\nthen ${outcome}` : ""}`;
}

function showPanel(model, canvas, node) {
  const element = (id) => document.getElementById(id);
  element("panel").hidden = node < 0;
  if (node < 0) return;
  const { box, counts } = model.parts(node);
  const [width, height] = canvas.boxSize(node).map((side) => side + 4);
  element("node-title").textContent = `#${model.id[node]} ${model.headings[model.heading[node]]}`;
  element("node-counts").textContent = counts;
  element("node-picture").innerHTML = box;
  element("node-picture").setAttribute("viewBox", `${-width / 2} ${-height / 2} ${width} ${height}`);
  element("node-picture").setAttribute("width", (width * 22) / model.em);
  element("rule").textContent = ruleOf(model, node);
  element("copy").textContent = "Copy rule";
  element("toggle").hidden = model.size[node] === 1;
  element("toggle").textContent = model.open[node] ? "Fold" : `Open ${model.leaves[node]} leaves`;
}

async function copyRule() {
  const [rule, button] = ["rule", "copy"].map((id) => document.getElementById(id));
  getSelection().selectAllChildren(rule);
  try {
    await navigator.clipboard.writeText(rule.textContent.replaceAll("\n", " "));
    button.textContent = "Copied";
  } catch {
    button.textContent = "Press Ctrl+C"; // notebooks may withhold the clipboard
  }
}
