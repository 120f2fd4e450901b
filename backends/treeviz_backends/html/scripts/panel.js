/* The panel for the node at the cursor: its test, classes and rule. */
/* global byId, element, isolated, percent, setText, answerText */
/* exported Panel */

const LARGEST_PICTURE = 22; // pixels an em

function ruleText(tree, node) {
  const premise = tree.conditions(node).join("\nand ");
  const outcome = tree.isSplit(node) || tree.hides[node] ? "" : tree.headingOf(node);
  if (!premise) return outcome ? `always ${outcome}` : "every row";
  return `if ${premise}${outcome && `\nthen ${outcome}`}`;
}

class Panel {
  draw(state) {
    const { view } = state;
    const [{ tree }, node] = [view, view.cursor];
    setText(byId("toggle"), view.isFolded(node) ? `Open ${tree.leaves[node]} leaves` : "Fold");
    byId("toggle").hidden = !tree.isSplit(node);
    setText(byId("node-counts"), tree.part(view.isFolded(node) && tree.parts.foldedCounts ? "foldedCounts" : "summary", node));
    this.drawRow(state, node);
    if (this.tree === tree && this.node === node) return;
    Object.assign(this, { tree, node });
    setText(byId("node-title"), `#${tree.id[node]} ${isolated(tree.headingOf(node))}`);
    setText(byId("rule"), ruleText(tree, node));
    setText(byId("copy"), "Copy rule");
    this.drawPicture(tree, node);
    this.drawTest(tree, node);
    this.drawClasses(tree, node);
  }

  /** The box again, larger, if it holds a chart. */
  drawPicture(tree, node) {
    const [width, height] = tree.boxSize(node, false).map((side) => side * tree.em + 4);
    const picture = byId("node-picture");
    picture.style.display = tree.hasChart[node] ? "" : "none";
    picture.innerHTML = tree.hasChart[node] ? tree.part("box", node) : "";
    picture.setAttribute("viewBox", `${-width / 2} ${-height / 2} ${width} ${height}`);
    picture.setAttribute("width", (width * LARGEST_PICTURE) / tree.em);
  }

  drawTest(tree, node) {
    const children = tree.children(node);
    const test = (child) => `${isolated(tree.headingOf(node))}${tree.joints[tree.joint[child]]}${isolated(tree.edgeOf(child))}`;
    const items = children.map((child) => element("li", {}, `${test(child)} → #${tree.id[child]}`));
    const taker = children.find((child) => tree.takesMissing[child]);
    byId("test").hidden = !children.length;
    byId("branches").replaceChildren(...items);
    setText(byId("missing"), taker ? `A missing value goes to #${tree.id[taker]}.` : "No branch takes a missing value.");
  }

  drawClasses(tree, node) {
    const rows = tree.classAmounts(node).map(({ name, amount, share }) => {
      const bar = element("i");
      bar.style.width = `${share * 100}%`;
      const cells = [tree.classes.areCounts ? `n=${Math.round(amount)}` : "", percent(share), bar].map((own) => element("td", {}, own));
      return element("tr", {}, element("th", { scope: "row" }, element("bdi", {}, name)), ...cells);
    });
    byId("classes").hidden = !rows.length;
    setText(byId("classes-title"), tree.classes?.isWeighted ? "Classes, by weight" : "Classes");
    byId("class-rows").replaceChildren(...rows);
  }

  /** The values that led the row to this node. */
  drawRow(state, node) {
    const { rowPath, tree } = state.view;
    const above = rowPath.slice(0, Math.max(rowPath.indexOf(node), 0));
    const fields = new Set(above.map((split) => state.trial.fieldAt(tree.position[split] + state.member.root)));
    const texts = [...fields].map((field) => `${isolated(field.name)} = ${isolated(answerText(state.row.get(field.column)))}`);
    byId("row-values").hidden = !texts.length;
    byId("values").replaceChildren(...texts.map((text) => element("li", {}, text)));
  }

  async copyRule() {
    getSelection().selectAllChildren(byId("rule"));
    try {
      await navigator.clipboard.writeText(byId("rule").textContent.replaceAll("\n", " "));
      setText(byId("copy"), "Copied");
    } catch {
      setText(byId("copy"), "Press Ctrl+C"); // notebooks may withhold the clipboard
    }
  }
}
