/* Shows a View. Of a large tree it draws only what is near the screen, and no text too small to read. */
/* global byId, edgesMarkup, nodeMarkup, pictureMarkup, trailMarkup */
/* exported Canvas */

const SVG = "http://www.w3.org/2000/svg";
const ALWAYS_DRAWN = 200; // nodes
const SMALLEST_TEXT = 4; // pixels
const OFF_SCREEN_ROOM = 200; // pixels
const LEAST_RING = 18; // pixels
const FINGER = 44; // pixels

class Canvas {
  constructor(svg) {
    const style = getComputedStyle(svg);
    const names = ["page", "muted", "accent"];
    this.colors = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    Object.assign(this, { svg, groups: new Map(), drawn: {} });
  }

  get size() {
    const { width, height } = this.svg.getBoundingClientRect();
    return [width, height];
  }

  draw(view) {
    const { camera, tree } = view;
    const all = [...view.spots.values()];
    const isLarge = all.length > ALWAYS_DRAWN;
    const isSketch = isLarge && camera.scale * tree.em < SMALLEST_TEXT;
    const hasChanged = this.drawn.spots !== view.spots || this.drawn.rowPath !== view.rowPath;
    const isNear = (spot) => spot.node === view.cursor || (!isSketch && camera.sees(spot.reach, OFF_SCREEN_ROOM));
    const spots = isLarge ? all.filter(isNear) : all;
    if (hasChanged || isSketch !== this.drawn.isSketch || view.hits !== this.drawn.hits || (isLarge && !isSketch)) {
      byId("edges").innerHTML = isSketch ? this.sketch(view, all) : edgesMarkup(view, spots, this.colors.accent);
    }
    this.drawNodes(view, spots, hasChanged);
    this.drawn = { spots: view.spots, rowPath: view.rowPath, hits: view.hits, isSketch };
    byId("world").setAttribute("transform", `translate(${camera.offset}) scale(${camera.scale})`);
    this.svg.style.setProperty("--finger", `${FINGER / 2 / camera.scale}px`);
    this.svg.setAttribute("aria-activedescendant", `node-${view.cursor}`);
    this.svg.classList.toggle("has-row", view.rowPath.length > 1);
    this.svg.classList.toggle("has-panel", view.showsPanel);
    this.svg.classList.toggle("cursor-is-away", !camera.sees(view.box(view.cursor)));
    this.drawRing(camera.onScreen(view.box(view.cursor)));
  }

  /** In pixels, so that it marks the cursor however small the node is. */
  drawRing([left, top, right, bottom]) {
    const [width, height] = [right - left, bottom - top].map((side) => Math.max(side + 9, LEAST_RING));
    const place = { x: (left + right - width) / 2, y: (top + bottom - height) / 2, width, height };
    for (const [name, value] of Object.entries(place)) byId("ring").setAttribute(name, value);
  }

  /** Lines and dots whose widths do not shrink with the tree. */
  sketch(view, spots) {
    const among = (nodes) => nodes.map((node) => view.spots.get(node)).filter(Boolean);
    const lines = (own) => own.map(({ edge }) => (edge ? `M${edge.join(" ")}` : "")).join("");
    const dots = (own) => own.map(({ box }) => `M${box}h0.01`).join("");
    const layers = { lines: lines(spots), dots: dots(spots), trail: lines(among(view.rowPath)), hits: dots(among(view.hits)) };
    return Object.entries(layers).map(([name, data]) => `<path class="sketch sketch-${name}" d="${data}"/>`).join("");
  }

  drawNodes(view, spots, hasChanged) {
    const [wanted, hits, onPath] = [spots.map((spot) => spot.node), view.hits, view.rowPath].map((nodes) => new Set(nodes));
    for (const [node, group] of this.groups) {
      if (hasChanged || !wanted.has(node)) {
        group.remove();
        this.groups.delete(node);
      }
    }
    for (const spot of spots) {
      const group = this.groups.get(spot.node) ?? this.build(view, spot, onPath.has(spot.node));
      group.classList.toggle("hit", hits.has(spot.node));
      group.setAttribute("aria-selected", spot.node === view.cursor);
    }
  }

  build(view, spot, isOnPath) {
    const [{ tree }, { node, rectangle }] = [view, spot];
    const [width, height] = [0, 1].map((axis) => rectangle[axis + 2] - rectangle[axis]);
    const [haloWidth, haloHeight] = [width, height].map((side) => side + tree.em * 0.7);
    const group = document.createElementNS(SVG, "g");
    const attributes = {
      class: isOnPath ? "node on-path" : "node",
      id: `node-${node}`,
      transform: `translate(${spot.box})`,
      role: "treeitem",
      "data-node": node,
      "aria-level": spot.depth + 1,
      "aria-description": tree.headingOf(node), // its tooltip is its name
      ...(tree.isSplit(node) && { "aria-expanded": !view.isFolded(node) }),
    };
    for (const [name, value] of Object.entries(attributes)) group.setAttribute(name, value);
    const [x, y] = tree.arrangement.direction === "down" ? [0, height / 2 + tree.em * 0.3] : [width / 2 + tree.em * 0.3, 0];
    group.innerHTML =
      `<rect class="halo" x="${-haloWidth / 2}" y="${-haloHeight / 2}" width="${haloWidth}" height="${haloHeight}" rx="5"/>` +
      (tree.isSplit(node) ? `<circle class="fold reach" cx="${x}" cy="${y}"/>` : "") +
      nodeMarkup(view, spot) +
      (isOnPath ? trailMarkup(view, spot, this.colors.accent) : "") +
      (tree.isSplit(node) ? this.handle(view, node, x, y) : "");
    byId("nodes").append(group);
    this.groups.set(node, group);
    return group;
  }

  handle(view, node, x, y) {
    const [radius, arm] = [view.tree.em * 0.5, view.tree.em * 0.27];
    const [fill, ink] = view.isFolded(node) ? [this.colors.muted, this.colors.page] : [this.colors.page, this.colors.muted];
    const sign = `M${-arm} 0H${arm}${view.isFolded(node) ? `M0 ${-arm}V${arm}` : ""}`;
    return (
      `<g class="fold handle" transform="translate(${x} ${y})">` +
      `<title>${view.isFolded(node) ? `Open ${view.tree.leaves[node]} leaves` : "Fold"}</title>` +
      `<circle r="${radius}" fill="${fill}" stroke="${this.colors.muted}" stroke-width="0.6"/><path d="${sign}" stroke="${ink}"/></g>`
    );
  }

  save(view, verdict) {
    const copy = this.svg.cloneNode(false);
    const kept = ["xmlns", "font-family", "font-size", "text-anchor", "text-rendering"];
    const quoted = (name) => `${name}="${copy.getAttribute(name).replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`)}"`;
    const details = { rootAttributes: kept.map(quoted).join(" "), title: document.title, verdict, colors: this.colors };
    const link = Object.assign(document.createElement("a"), { download: "tree.svg" });
    link.href = URL.createObjectURL(new Blob([pictureMarkup(view, details)], { type: "image/svg+xml" }));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}
