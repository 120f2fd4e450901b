/* Joins the parts to the controls. */
/* global loadModel, Canvas, Camera, findNodes, showPanel, copyRule */

const NODES_OPENED_BY_SEARCH = 150; // further hits open as the reader steps to them
const READABLE = 0.75;
const PAN_STEP = 80;

class Explorer {
  constructor(model) {
    const svg = document.getElementById("canvas");
    Object.assign(this, { model, svg, selected: -1, hits: [], hitAt: 0, openBeforeSearch: null });
    this.canvas = new Canvas(model, svg);
    this.camera = new Camera(svg);
    this.reset();
  }

  reset() {
    this.model.open.set(this.model.firstOpen);
    Object.assign(this, { selected: -1, hits: [], openBeforeSearch: null });
    document.getElementById("search").value = "";
    document.getElementById("hits").textContent = "";
    this.redraw(0);
    this.camera.fit(this.canvas.extent, READABLE, this.canvas.spots.get(0).box);
  }

  /** The tree closes up or spreads around `anchor`, which stays where it is on screen. */
  redraw(anchor) {
    const before = this.canvas.spots.get(anchor)?.box;
    this.canvas.render();
    const after = this.canvas.spots.get(anchor)?.box;
    if (before && after) this.camera.pan(...before.map((old, axis) => (old - after[axis]) * this.camera.scale));
    if (!this.canvas.spots.has(this.selected)) this.selected = this.selected < 0 ? -1 : anchor;
    const hits = new Set(this.hits);
    for (const [node, group] of this.canvas.groups) {
      group.classList.toggle("hit", hits.has(node));
      group.classList.toggle("selected", node === this.selected);
    }
    this.svg.setAttribute("aria-activedescendant", `node-${Math.max(this.selected, 0)}`);
    showPanel(this.model, this.canvas, this.selected);
  }

  toggle(node) {
    if (node < 0 || this.model.size[node] === 1) return;
    this.model.open[node] ^= 1;
    this.openBeforeSearch = null;
    this.redraw(node);
  }

  select(node) {
    this.selected = node;
    if (node >= 0) this.model.openWayTo(node);
    this.redraw(node >= 0 && this.canvas.spots.has(node) ? node : 0);
    if (node >= 0) this.camera.reveal(this.canvas.spots.get(node).box);
  }

  search(query) {
    const { model } = this;
    this.openBeforeSearch ??= model.open.slice();
    model.open.set(this.openBeforeSearch);
    this.hits = findNodes(model, query);
    let opened = 0;
    for (const hit of this.hits) {
      opened += 2 * model.path(hit).slice(0, -1).filter((above) => !model.open[above]).length;
      if (opened > NODES_OPENED_BY_SEARCH) break;
      model.openWayTo(hit);
    }
    document.getElementById("hits").textContent = query.trim() ? "no hits" : "";
    if (this.hits.length) this.goToHit(0);
    else this.select(-1);
  }

  goToHit(position) {
    if (!this.hits.length) return;
    this.hitAt = (position + this.hits.length) % this.hits.length;
    document.getElementById("hits").textContent = `${this.hitAt + 1} of ${this.hits.length}`;
    this.select(this.hits[this.hitAt]);
  }

  walk(key) {
    const { model, selected } = this;
    const order = model.arrangement.direction === "down" ? "Up Down Left Right" : "Left Right Up Down";
    const move = order.split(" ").indexOf(key);
    if (selected < 0) return this.select(0);
    if (move === 0) return this.select(Math.max(model.parent[selected], 0));
    if (move === 1) return this.select(model.size[selected] > 1 ? selected + 1 : selected);
    const siblings = selected ? model.children(model.parent[selected]) : [0];
    return this.select(siblings[siblings.indexOf(selected) + (move === 2 ? -1 : 1)] ?? selected);
  }

  download() {
    const link = Object.assign(document.createElement("a"), { download: "tree.svg" });
    link.href = URL.createObjectURL(this.canvas.picture());
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}

function connect(explorer) {
  const { camera, canvas, svg } = explorer;
  const search = document.getElementById("search");
  const actions = {
    "zoom-in": () => camera.zoom(1.3),
    "zoom-out": () => camera.zoom(1 / 1.3),
    fit: () => camera.fit(canvas.extent),
    reset: () => explorer.reset(),
    download: () => explorer.download(),
    next: () => explorer.goToHit(explorer.hitAt + 1),
    previous: () => explorer.goToHit(explorer.hitAt - 1),
    close: () => explorer.select(-1),
    toggle: () => explorer.toggle(explorer.selected),
    copy: copyRule,
  };
  for (const [id, action] of Object.entries(actions)) document.getElementById(id).addEventListener("click", action);

  svg.addEventListener("click", (event) => {
    if (camera.dragged) return;
    const node = Number(event.target.closest(".node")?.dataset.node ?? -1);
    if (event.target.closest(".fold") || event.detail === 2) explorer.toggle(node);
    else explorer.select(node);
  });
  search.addEventListener("input", () => explorer.search(search.value));
  search.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) actions[event.shiftKey ? "previous" : "next"]();
    if (event.key === "Escape") svg.focus();
  });

  const keys = { "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", f: "fit", 0: "fit", Escape: "close" };
  Object.assign(keys, { Enter: "toggle", " ": "toggle" });
  const pans = { Left: [PAN_STEP, 0], Right: [-PAN_STEP, 0], Up: [0, PAN_STEP], Down: [0, -PAN_STEP] };
  document.addEventListener("keydown", (event) => {
    const pressesButton = event.target.matches("button") && keys[event.key] === "toggle";
    if (event.target === search || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = event.key.startsWith("Arrow") && event.key.slice(5);
    if (arrow && event.shiftKey) camera.pan(...pans[arrow]);
    else if (arrow) explorer.walk(arrow);
    else if (event.key === "/") search.focus();
    else if (keys[event.key]) actions[keys[event.key]]();
    else return;
    event.preventDefault();
  });
}

loadModel(JSON.parse(document.getElementById("data").textContent)).then((model) => {
  connect(new Explorer(model));
  document.body.dataset.ready = "true";
});
