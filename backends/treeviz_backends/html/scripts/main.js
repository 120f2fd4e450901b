/* Joins the controls to the State, and draws the page from it after every change. */
/* global Canvas, Chrome, Form, Panel, State, byId, connectGestures, unpack, verdictText */

const PAN_STEP = 80; // pixels
const ZOOM_STEP = 1.3;
const PANS = { ArrowLeft: [PAN_STEP, 0], ArrowRight: [-PAN_STEP, 0], ArrowUp: [0, PAN_STEP], ArrowDown: [0, -PAN_STEP] };
const MOVES = {
  down: { ArrowUp: "parent", ArrowDown: "child", ArrowLeft: "previous", ArrowRight: "next" },
  right: { ArrowLeft: "parent", ArrowRight: "child", ArrowUp: "previous", ArrowDown: "next" },
};
const SHORTCUTS = { "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", f: "fit", 0: "fit", Enter: "toggle", " ": "toggle" };

class Explorer {
  constructor(state) {
    Object.assign(this, { state, canvas: new Canvas(byId("canvas")), panel: new Panel() });
    this.form = new Form((column, answer) => this.act(() => state.answer(column, answer)));
    this.chrome = new Chrome(state, (position) => this.act(() => state.show(position)));
  }

  act(change) {
    const focused = document.activeElement;
    change(this.state.view);
    this.draw();
    // A control that has just been hidden cannot keep the focus.
    if (focused !== document.body && !focused.getClientRects().length) this.focusMain();
  }

  focusMain() {
    byId(this.state.view ? "canvas" : "overview").focus({ preventScroll: true });
  }

  draw() {
    const { state } = this;
    // A new View decides the verdict, whose lines in turn take room from the canvas.
    for (let round = state.view ? 1 : 0; round < 2; round++) {
      this.chrome.arrange(state);
      if (state.showsForm) this.form.draw(state);
      if (state.view?.showsPanel) this.panel.draw(state);
      state.resize(this.canvas.size);
    }
    if (!state.view) return;
    this.canvas.draw(state.view);
    this.chrome.drawSearch(state.view);
  }

  /** What each button does, by its id. */
  get actions() {
    const { state } = this;
    const stepTree = (step) => {
      const next = (state.shown ?? -1) + step;
      state.show(next < 0 ? null : Math.min(next, state.members.length - 1));
    };
    return {
      "zoom-in": (view) => view.zoom(ZOOM_STEP),
      "zoom-out": (view) => view.zoom(1 / ZOOM_STEP),
      fit: (view) => view.fit(),
      reset: (view) => this.reset(view),
      download: (view) => this.canvas.save(view, state.hasRow ? verdictText(state).replace(/[\u2068\u2069]/g, "\u200e") : ""),
      next: (view) => view.stepToHit(1),
      previous: (view) => view.stepToHit(-1),
      close: (view) => Object.assign(view, { showsPanel: false }),
      toggle: (view) => view.toggle(view.cursor),
      copy: () => this.panel.copyRule(),
      try: () => state.toggleForm(),
      "close-form": () => state.toggleForm(),
      "clear-row": () => state.clearRow(),
      "rest-missing": () => state.markRestMissing(),
      "next-tree": () => stepTree(1),
      "previous-tree": () => stepTree(-1),
    };
  }

  /** The first view is framed for the room that there is without the panel. */
  reset(view) {
    view.showsPanel = false;
    this.draw();
    view.reset();
  }

  connect() {
    const { state, actions } = this;
    const on = (id, name, change) => byId(id).addEventListener(name, (event) => this.act((view) => change(view, event)));
    for (const [id, action] of Object.entries(actions)) on(id, "click", action);
    byId("try").addEventListener("click", () => state.showsForm && byId("asked").querySelector("input, select")?.focus());
    on("search", "input", (view, event) => view.search(event.target.value));
    on("which", "change", (_, { target }) => state.show(target.value === "" ? null : Number(target.value)));
    on("others", "toggle", () => {});
    on("canvas", "focus", (view) => this.isTabbing && view.camera.bring(view.box(view.cursor)));
    document.addEventListener("keydown", (event) => this.press(event, actions));
    document.addEventListener("pointerdown", () => (this.isTabbing = false), { capture: true });
    connectGestures(byId("canvas"), (change) => this.act(change));
    new ResizeObserver(() => this.draw()).observe(byId("stage"));
  }

  press(event, actions) {
    const { key, target } = event;
    const { view } = this.state;
    this.isTabbing = key === "Tab";
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !view) return;
    const isSearch = target === byId("search");
    let change = null;
    if (key === "Escape") change = isSearch ? () => view.search("") : actions.close;
    else if (isSearch && key === "Enter") change = actions[event.shiftKey ? "previous" : "next"];
    else if (target.matches("input, select") || (target.matches("button, summary") && SHORTCUTS[key] === "toggle")) return;
    else if (PANS[key] && target.matches("#legend, #panel")) return; // these scroll
    else if (PANS[key] && event.shiftKey) change = () => view.step(...PANS[key]);
    else if (PANS[key]) change = () => view.walk(MOVES[view.tree.arrangement.direction][key]);
    else if (key === "/") change = () => byId("search").focus();
    else change = actions[SHORTCUTS[key]];
    if (!change) return;
    event.preventDefault();
    this.act(change);
    if (key === "Escape" || PANS[key]) this.focusMain();
  }
}

unpack(byId("data").textContent).then((data) => {
  const explorer = new Explorer(new State(data));
  explorer.draw();
  explorer.connect();
  // In a notebook, this would take the focus from the cell.
  if (window === window.top && explorer.state.view) explorer.focusMain();
  window.explorer = explorer;
  document.body.dataset.ready = "true";
});
