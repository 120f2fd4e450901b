/* SVG for the screen and for a saved picture. What comes from Python is escaped already. */
/* exported edgesMarkup, nodeMarkup, trailMarkup, pictureMarkup */

const TRAIL_WIDTH = 0.22; // ems
const QUIET = 0.72; // the opacity of what lies off a row's path

function escaped(text) {
  return text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** The row's path comes last, over the edges that it shares a line with. */
function edgesMarkup(view, spots, accent) {
  const { tree } = view;
  const onPath = new Set(view.rowPath);
  const [lines, tips] = [tree.edgeStyles.map(() => ""), tree.edgeStyles.map(() => "")];
  let trail = "";
  for (const { node, edge } of spots.filter((spot) => spot.edge)) {
    const code = tree.edgeStyle[node];
    const { arrow, width } = tree.edgeStyles[code];
    const [[x, y], [tipX, tipY]] = edge.slice(4);
    const angle = Math.atan2(y - tipY, x - tipX);
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const fromTip = ([back, aside]) => [tipX + back * cos - aside * sin, tipY + back * sin + aside * cos];
    const line = `M${edge[0]}L${edge.slice(1, 4).join(" ")}M${edge[4]}L${arrow ? fromTip(arrow.lineEnd) : edge[5]}`;
    const tip = arrow ? `M${arrow.corners.map(fromTip).join(" ")}z` : "";
    lines[code] += line;
    tips[code] += tip;
    if (onPath.has(node)) {
      trail += `<path fill="none" stroke="${accent}" stroke-width="${Math.max(width, TRAIL_WIDTH * tree.em)}" d="${line}"/>`;
      trail += tip && `<path fill="${accent}" d="${tip}"/>`;
    }
  }
  const paths = tree.edgeStyles.map(
    (style, code) =>
      (lines[code] && `<path ${style.attributes} d="${lines[code]}"/>`) +
      (tips[code] && `<path fill="${style.color}" d="${tips[code]}"/>`),
  );
  return `${paths.join("")}<g class="trail">${trail}</g>`;
}

/** A node's tooltip, box and label, around the centre of its box. */
function nodeMarkup(view, { node, box, label }) {
  const { tree } = view;
  return (
    `<title>${escaped(tree.tooltip(node, view.isFolded(node)))}</title>${tree.part(view.isFolded(node) ? "foldedBox" : "box", node)}` +
    `<g class="label" transform="translate(${label[0] - box[0]} ${label[1] - box[1]})">${tree.part("label", node)}</g>`
  );
}

function trailMarkup(view, { rectangle: [left, top, right, bottom] }, accent) {
  const [width, height, { em }] = [right - left, bottom - top, view.tree];
  const place = `x="${-width / 2}" y="${-height / 2}" width="${width}" height="${height}" rx="${em * 0.35}"`;
  return `<rect class="trail" ${place} fill="none" stroke="${accent}" stroke-width="${TRAIL_WIDTH * em}"/>`;
}

/** What is unfolded now, with its title and legend, as a file that stands alone. */
function pictureMarkup(view, { rootAttributes, title, verdict, colors }) {
  const { tree, bounds, rowPath } = view;
  const [spots, em] = [[...view.spots.values()], tree.em];
  const [above, below] = tree.captions[Number(spots.some((spot) => view.isFolded(spot.node)))];
  const inner = Math.max(bounds[2], above.width, below.width, verdict.length * em * 0.6);
  const top = em + above.height + (verdict ? 2.2 * em : 0);
  const bottom = top + bounds[3] + (below.height ? em / 2 : 0);
  const [width, height] = [inner + 2 * em, bottom + below.height + em];
  const at = (x, y, markup) => `<g transform="translate(${x} ${y})">${markup}</g>`;
  const onPath = new Set(rowPath);
  const nodes = spots.map((spot) => {
    const own = nodeMarkup(view, spot) + (onPath.has(spot.node) ? trailMarkup(view, spot, colors.accent) : "");
    return at(...spot.box, rowPath.length > 1 && !onPath.has(spot.node) ? `<g opacity="${QUIET}">${own}</g>` : own);
  });
  return (
    `<svg ${rootAttributes} width="${width}pt" height="${height}pt" viewBox="0 0 ${width} ${height}" role="img">` +
    `<title>${escaped(title)}</title><desc>${escaped(tree.description)}</desc>` +
    `<rect width="100%" height="100%" fill="${colors.page}"/>` +
    at(em + (inner - bounds[2]) / 2, top, edgesMarkup(view, spots, colors.accent) + nodes.join("")) +
    at(em, em, above.markup) +
    (verdict && at(em, top - 1.2 * em, `<text text-anchor="start" fill="${colors.accent}">${escaped(verdict)}</text>`)) +
    `${at(em, bottom, below.markup)}</svg>\n`
  );
}
