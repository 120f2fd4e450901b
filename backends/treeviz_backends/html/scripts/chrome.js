/* What surrounds the canvas: the heading, the controls, the legend and a model's list of trees. */
/* global byId, element, setText, verdictText */
/* exported Chrome */

const TREE_CONTROLS = ["canvas", "finder", "controls", "legend", "help"];

function memberName({ number, place }) {
  return `Tree ${number}${place && `, ${place}`}`;
}

class Chrome {
  constructor(state, onChoose) {
    byId("try").hidden = !state.trials.length;
    byId("switcher").hidden = !state.model;
    if (!state.model) return;
    const { members, model } = state;
    members.forEach((member, at) => byId("which").add(new Option(memberName(member), at)));
    byId("tree-rows").append(...members.map((member, at) => this.treeRow(member, () => onChoose(at))));
    const order = members[0].spread ? "by how much they move the score" : "in order";
    const count = members.length < model.count ? `${members.length} of the ${model.count}` : "The";
    setText(byId("trees-title"), `${count} trees, ${order}`);
    byId("trees").classList.toggle("unranked", !members[0].spread);
  }

  treeRow(member, choose) {
    const { tree } = member;
    const [button, bar] = [element("button", {}, memberName(member)), element("i")];
    button.addEventListener("click", choose);
    bar.style.width = `${member.weight * 100}%`;
    const first = element("bdi", {}, tree.count > 1 ? tree.headings[tree.heading[0]] : "(none)");
    const cells = [member.spread, bar, tree.leaves[0], first].map((own) => element("td", {}, own));
    return element("tr", {}, element("th", { scope: "row" }, button), ...cells);
  }

  /** All that changes how much room the canvas has. */
  arrange(state) {
    const isOverview = state.shown === null;
    for (const id of TREE_CONTROLS) byId(id).toggleAttribute("hidden", isOverview);
    byId("overview").hidden = !isOverview;
    byId("form").hidden = !state.showsForm;
    byId("node").hidden = !state.view?.showsPanel;
    byId("panel").hidden = byId("form").hidden && byId("node").hidden;
    byId("try").setAttribute("aria-expanded", state.showsForm);
    byId("which").value = state.shown ?? "";
    setText(byId("verdict"), verdictText(state));
    if (this.shown === state.shown) return;
    this.shown = state.shown;
    const { subtitles, legend } = state.member.tree;
    byId("subtitles").replaceChildren(...(isOverview ? [] : subtitles).map((text) => element("p", {}, text)));
    byId("legend").replaceChildren(...legend.map((key) => this.legendKey(...key)));
    byId("legend").tabIndex = legend.length ? 0 : -1;
  }

  legendKey(before, colors, text) {
    const swatches = colors.map((color) => {
      const swatch = element("i");
      swatch.style.background = color;
      return swatch;
    });
    const [first, last] = [before, text].map((own) => element("bdi", { dir: "ltr" }, own));
    return element("li", {}, first, " ", ...swatches, " ", last);
  }

  drawSearch({ query, hits, hitAt }) {
    if (byId("search").value !== query) byId("search").value = query;
    setText(byId("hits"), hits.length ? `${hitAt + 1} of ${hits.length}` : query.trim() && "no hits");
  }
}
