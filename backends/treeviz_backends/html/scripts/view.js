/* The reader's place in one tree: its folds, the cursor, the search and the camera. */
/* global Camera, around, findNodes, placeNodes */
/* exported View */

const OPENED_BY_SEARCH = 150; // nodes; further hits open as the reader steps to them
const LEAST_IN_VIEW = 8; // pixels of a node that count as seeing it

class View {
  constructor(tree, size) {
    Object.assign(this, { tree, camera: new Camera(size), rowPath: [] });
    this.reset();
  }

  reset() {
    Object.assign(this, { open: this.tree.firstOpen.slice(), cursor: 0, showsPanel: false, openedForRow: [] });
    Object.assign(this, { query: "", hits: [], hitAt: 0, beforeSearch: null });
    this.place();
    this.camera.frame(this.bounds, this.box(0));
    this.follow(this.rowPath);
  }

  isFolded(node) {
    return this.tree.isSplit(node) && !this.open[node];
  }

  box(node) {
    return this.spots.get(node).rectangle;
  }

  /** Lays out what is open. The tree closes up or spreads around `anchor`, which stays put. */
  place(anchor = 0) {
    const { tree } = this;
    const nodes = [];
    for (let node = 0; node < tree.count; node += this.open[node] ? 1 : tree.size[node]) nodes.push(node);
    const before = this.spots?.get(anchor)?.box;
    const { spots, extent } = placeNodes(tree, nodes, (node) => this.isFolded(node));
    this.spots = new Map(spots.map((spot) => [spot.node, spot]));
    this.bounds = [0, 0, ...extent];
    const after = this.spots.get(anchor)?.box;
    if (before && after) this.camera.pan(...before.map((old, axis) => (old - after[axis]) * this.camera.scale));
    while (!this.spots.has(this.cursor)) this.cursor = tree.parent[this.cursor];
  }

  /** Returns the nodes that it had to open. */
  openWayTo(node) {
    const closed = this.tree.path(node).slice(0, -1).filter((above) => !this.open[above]);
    for (const above of closed) this.open[above] = 1;
    return closed;
  }

  /** A node with its label, its parent and what shows under it. */
  surroundings(node) {
    const near = [node, Math.max(this.tree.parent[node], 0), ...(this.open[node] ? this.tree.children(node) : [])];
    return around(near.map((each) => this.box(each)));
  }

  snapshot() {
    const { cursor, showsPanel, beforeSearch, openedForRow } = this;
    return { open: this.open.slice(), camera: this.camera.copy(), cursor, showsPanel, beforeSearch, openedForRow };
  }

  restore(snapshot) {
    Object.assign(this, snapshot, { open: snapshot.open.slice(), camera: snapshot.camera.copy(), spots: null });
    this.place();
  }

  /** What the reader does to the tree is theirs to keep, whatever becomes of the search or the row. */
  takeOver() {
    Object.assign(this, { beforeSearch: null, openedForRow: [] });
  }

  toggle(node) {
    this.takeOver();
    this.cursor = node;
    if (!this.tree.isSplit(node)) return;
    this.open[node] ^= 1;
    this.place(node);
    if (this.open[node]) this.camera.bring(around([node, ...this.tree.children(node)].map((each) => this.box(each))));
    if (this.open[node] || !this.camera.sees(this.box(node), -LEAST_IN_VIEW)) this.camera.bring(this.box(node));
  }

  /** For a node that the reader can already see. */
  select(node) {
    this.takeOver();
    Object.assign(this, { cursor: node, showsPanel: true });
  }

  goTo(node) {
    const opened = this.openWayTo(node);
    if (opened.length) this.place(opened[0]);
    Object.assign(this, { cursor: node, showsPanel: true });
    this.camera.reveal(this.bounds, this.box(node));
  }

  /** `move` is "parent", "child", "previous" or "next". */
  walk(move) {
    const { tree, cursor } = this;
    const siblings = cursor ? tree.children(tree.parent[cursor]) : [0];
    const targets = {
      parent: Math.max(tree.parent[cursor], 0),
      child: tree.isSplit(cursor) ? cursor + 1 : cursor,
      previous: siblings[siblings.indexOf(cursor) - 1],
      next: siblings[siblings.indexOf(cursor) + 1],
    };
    this.takeOver();
    this.goTo(targets[move] ?? cursor);
  }

  search(query) {
    const before = this.beforeSearch ?? this.snapshot();
    this.restore(before);
    Object.assign(this, { query, hits: findNodes(this.tree, query), hitAt: 0 });
    this.beforeSearch = query.trim() ? before : null;
    if (!this.hits.length) return;
    let opened = 0;
    for (const hit of this.hits) {
      opened += 2 * this.tree.path(hit).slice(0, -1).filter((above) => !this.open[above]).length;
      if (opened > OPENED_BY_SEARCH) break;
      this.openWayTo(hit);
    }
    this.place();
    this.stepToHit(0);
  }

  stepToHit(step) {
    if (!this.hits.length) return;
    this.hitAt = (this.hitAt + step + this.hits.length) % this.hits.length;
    this.goTo(this.hits[this.hitAt]);
  }

  /** Opens a tried row's path, and closes what was opened only for the path before it. */
  follow(path) {
    this.rowPath = path;
    this.beforeSearch = null;
    for (const node of this.openedForRow) this.open[node] = 0;
    this.openedForRow = path.length ? this.openWayTo(path.at(-1)) : [];
    this.place();
    if (!path.length) return this.keepANodeInView();
    this.cursor = path.at(-1);
    const whole = around([this.surroundings(this.cursor), ...path.map((node) => this.box(node))]);
    this.camera.reveal(this.bounds, this.box(this.cursor), this.camera.canRead(whole) ? whole : this.surroundings(this.cursor));
  }

  /** What was in view stays in view, as far as it can be read, and the cursor above all. */
  resize(size) {
    const { camera } = this;
    if (size.every((side, axis) => side === camera.size[axis])) return;
    const seen = [...this.spots.values()].map((spot) => spot.rectangle).filter((own) => camera.sees(own));
    const [sawCursor, sawAll] = [camera.sees(this.box(this.cursor)), camera.seesAllOf(this.bounds)];
    camera.size = size;
    if (sawAll && !camera.seesAllOf(this.bounds) && !camera.isReadable) camera.fit(this.bounds);
    else if (seen.length && (sawAll || !sawCursor)) camera.bring(around(seen));
    if (sawCursor) camera.bring(this.box(this.cursor));
    this.keepANodeInView();
  }

  fit() {
    this.camera.fit(this.bounds);
  }

  zoom(factor, point) {
    this.camera.zoom(factor, Math.min(this.camera.scaleToHold(this.bounds) / 2, 0.5), point);
    this.keepANodeInView();
  }

  /** By hand, the reader may follow a long edge through empty space, but not leave the tree. */
  drag(dx, dy) {
    this.camera.pan(dx, dy);
    const shown = this.camera.onScreen(this.bounds);
    const least = this.camera.size.map((side, axis) => Math.min(side / 4, shown[axis + 2] - shown[axis]));
    const steps = this.camera.size.map(
      (side, axis) => Math.max(least[axis] - shown[axis + 2], 0) + Math.min(side - least[axis] - shown[axis], 0),
    );
    this.camera.pan(...steps);
  }

  /** By key, a step that would show nothing goes on to the next node that way. */
  step(dx, dy) {
    this.drag(dx, dy);
    this.keepANodeInView([-dx, -dy]);
  }

  keepANodeInView(heading = [0, 0]) {
    const { camera } = this;
    let [nearest, least] = [null, Infinity];
    for (const { rectangle } of this.spots.values()) {
      if (camera.sees(rectangle, -LEAST_IN_VIEW)) return;
      const shown = camera.onScreen(rectangle);
      const [x, y] = camera.size.map((side, axis) => (shown[axis] + shown[axis + 2] - side) / 2);
      const distance = Math.hypot(x, y) * (x * heading[0] + y * heading[1] < 0 ? 1e6 : 1);
      if (distance < least) [nearest, least] = [rectangle, distance];
    }
    camera.shiftTo(nearest);
  }
}
