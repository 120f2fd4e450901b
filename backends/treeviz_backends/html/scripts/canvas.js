/* Puts the visible nodes on the canvas, and saves them as a picture. */
/* global placeNodes, badgeSize */
/* exported Canvas */

const SVG = "http://www.w3.org/2000/svg";

class Canvas {
  constructor(model, svg) {
    this.model = model;
    this.svg = svg;
    this.groups = new Map();
    this.spots = new Map();
    const style = getComputedStyle(svg);
    this.color = (name) => style.getPropertyValue(`--${name}`);
  }

  /** Only what has changed is rebuilt; the rest is moved. */
  render() {
    const { model } = this;
    const { spots, extent } = placeNodes(model, model.visible());
    this.extent = extent;
    this.spots = new Map(spots.map((spot) => [spot.node, spot]));
    for (const [node, group] of this.groups) {
      if (!this.spots.has(node)) {
        group.remove();
        this.groups.delete(node);
      }
    }
    const [lines, tips] = [model.edgeStyles.map(() => ""), model.edgeStyles.map(() => "")];
    for (const { node, box, label, edge } of spots) {
      const group = this.groups.get(node) ?? this.build(node);
      group.setAttribute("transform", `translate(${box})`);
      group.querySelector(".label").setAttribute("transform", `translate(${label[0] - box[0]} ${label[1] - box[1]})`);
      if (model.size[node] > 1) this.showFold(node, group);
      if (edge) {
        const style = model.edgeStyle[node];
        const { arrow } = model.edgeStyles[style];
        const [[x, y], [tipX, tipY]] = edge.slice(4);
        const angle = Math.atan2(y - tipY, x - tipX);
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        const fromTip = ([back, aside]) => [tipX + back * cos - aside * sin, tipY + back * sin + aside * cos];
        lines[style] += `M${edge[0]}L${edge.slice(1, 4).join(" ")}M${edge[4]}L${arrow ? fromTip(arrow.lineEnd) : edge[5]}`;
        if (arrow) tips[style] += `M${arrow.corners.map(fromTip).join(" ")}z`;
      }
    }
    // The styles come in paint order.
    this.svg.querySelector("#edges").innerHTML = model.edgeStyles
      .map((style, code) => `<path ${style.attributes} d="${lines[code]}"/><path fill="${style.color}" d="${tips[code]}"/>`)
      .join("");
  }

  boxSize(node) {
    return [this.model.boxWidth[node], this.model.boxHeight[node]].map((side) => (side / 1e4) * this.model.em);
  }

  build(node) {
    const { box, label, text } = this.model.parts(node);
    const [width, height] = this.boxSize(node).map((side) => side + this.model.em * 0.7);
    const group = document.createElementNS(SVG, "g");
    const attributes = { class: "node", id: `node-${node}`, role: "treeitem", "aria-label": text };
    for (const [name, value] of Object.entries(attributes)) group.setAttribute(name, value);
    group.dataset.node = node;
    // The markup comes from Python, which has escaped the user's text.
    group.innerHTML =
      `<rect class="ring" x="${-width / 2}" y="${-height / 2}" width="${width}" height="${height}" rx="5"/>` +
      `${box}<g class="label">${label}</g>${this.model.size[node] > 1 ? '<g class="fold"></g>' : ""}`;
    this.svg.querySelector("#nodes").append(group);
    this.groups.set(node, group);
    return group;
  }

  /** A small handle on an open split; on a folded one, the number of leaves that it hides. */
  showFold(node, group) {
    const { em, open, leaves, arrangement } = this.model;
    if (group.getAttribute("aria-expanded") === String(Boolean(open[node]))) return;
    group.setAttribute("aria-expanded", Boolean(open[node]));
    const text = open[node] ? "−" : `+${leaves[node]}`;
    const [width, height] = (open[node] ? [0.8, 0.8] : badgeSize(this.model, node)).map((side) => side * em);
    const [boxWidth, boxHeight] = this.boxSize(node);
    const [x, y] = arrangement.direction === "down" ? [0, (boxHeight + height) / 2 - 2] : [(boxWidth + width) / 2 - 2, 0];
    const [fill, ink] = (open[node] ? ["page", "muted"] : ["muted", "page"]).map(this.color);
    const size = em * (open[node] ? 0.7 : 0.85);
    group.querySelector(".fold").innerHTML =
      `<title>${open[node] ? "Fold" : `Open ${leaves[node]} leaves`}</title>` +
      `<rect x="${x - width / 2}" y="${y - height / 2}" width="${width}" height="${height}" rx="${height / 2}" ` +
      `fill="${fill}" stroke="${this.color("muted")}" stroke-width="0.6"/>` +
      `<text x="${x}" y="${y + size * 0.34}" font-size="${size}" fill="${ink}">${text}</text>`;
  }

  /** What is unfolded now, as a file that stands alone. */
  picture() {
    const copy = this.svg.cloneNode(true);
    const margin = this.model.em * 1.5;
    const [width, height] = this.extent.map((side) => side + 2 * margin);
    for (const extra of copy.querySelectorAll('.ring, [aria-expanded="true"] > .fold')) extra.remove();
    for (const name of ["id", "tabindex", "aria-activedescendant"]) copy.removeAttribute(name);
    const attributes = { width: `${width}pt`, height: `${height}pt`, viewBox: `0 0 ${width} ${height}` };
    for (const [name, value] of Object.entries(attributes)) copy.setAttribute(name, value);
    copy.querySelector("#world").setAttribute("transform", `translate(${margin} ${margin})`);
    copy.insertAdjacentHTML("afterbegin", `<rect width="100%" height="100%" fill="${this.color("page")}"/>`);
    return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
  }
}
