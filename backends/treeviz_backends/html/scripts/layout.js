/* Re-places the visible nodes as treeviz/layout does. A test holds the two to the same numbers. */
/* global around, squeezed */
/* exported placeNodes */

function leavesLayout(parent, breadth) {
  const span = Float64Array.from(breadth);
  const below = new Float64Array(span.length);
  for (let i = span.length - 1; i >= 0; i--) {
    span[i] = Math.max(span[i], below[i]);
    if (i) below[parent[i]] += span[i];
  }
  const cursor = new Float64Array(span.length);
  return span.map((own, i) => {
    const start = i ? cursor[parent[i]] : 0;
    if (i) cursor[parent[i]] += own;
    cursor[i] = start + (own - below[i]) / 2;
    return start + own / 2;
  });
}

function tidyLayout(parent, breadth, bottom) {
  const children = parent.map(() => []);
  parent.forEach((above, i) => {
    if (i) children[above].push(i);
  });
  const side = () => parent.map((_, i) => ({ next: -1, step: 0, tail: i, tailX: 0 }));
  const [left, right] = [side(), side()];
  const offset = new Float64Array(parent.length);
  const facing = [];
  for (let node = parent.length - 1; node >= 0; node--) {
    if (!children[node].length) continue;
    pack(node, children[node], breadth, bottom, left, right, facing).forEach((place, rank) => {
      offset[children[node][rank]] = place;
    });
  }
  for (let i = 1; i < parent.length; i++) offset[i] += offset[parent[i]];
  const least = offset.reduce((low, own, i) => Math.min(low, own - breadth[i] / 2), 0);
  return squeezed(children, breadth, offset.map((own) => own - least), facing);
}

function pack(node, children, breadth, bottom, left, right, facing) {
  const places = [0];
  const slope = new Float64Array(children.length);
  const drop = new Float64Array(children.length);
  let { tail: leftTail, tailX: leftX } = left[children[0]];
  let { tail: rightTail, tailX: rightX } = right[children[0]];
  const visible = [{ low: bottom[rightTail], rank: 0 }];
  for (let rank = 1; rank < children.length; rank++) {
    const child = children[rank];
    let [a, aX, b, bX] = [children[rank - 1], places[rank - 1], child, 0];
    let [place, owner] = [aX, visible.length - 1];
    while (a >= 0 && b >= 0) {
      const [aLow, bLow] = [bottom[a], bottom[b]];
      facing.push([a, b]);
      while (aLow > visible[owner].low) owner--;
      const push = aX + breadth[a] / 2 + breadth[b] / 2 - bX - place;
      if (push > 0) {
        const share = push / (rank - visible[owner].rank);
        slope[visible[owner].rank + 1] += share;
        slope[rank] -= share;
        drop[rank] += push - share;
        place += push;
      }
      if (aLow <= bLow) [a, aX] = [right[a].next, aX + right[a].step];
      if (bLow <= aLow) [b, bX] = [left[b].next, bX + left[b].step];
    }
    places.push(place);
    const [tail, tailX] = [right[child].tail, place + right[child].tailX];
    if (a >= 0) Object.assign(right[tail], { next: a, step: aX - tailX });
    else [rightTail, rightX] = [tail, tailX];
    if (b >= 0) {
      Object.assign(left[leftTail], { next: b, step: place + bX - leftX });
      [leftTail, leftX] = [left[child].tail, place + left[child].tailX];
    }
    while (visible.length && visible.at(-1).low <= bottom[tail]) visible.pop();
    visible.push({ low: bottom[tail], rank });
  }
  const middle = places.at(-1) / 2;
  left[node] = { next: children[0], step: -middle, tail: leftTail, tailX: leftX - middle };
  right[node] = { next: children.at(-1), step: middle, tail: rightTail, tailX: rightX - middle };
  let [rise, move] = [0, 0];
  return places.map((place, rank) => {
    rise += slope[rank];
    move += rise - drop[rank];
    return place + move - middle;
  });
}

/** For each node, in points: the centres of its box and label, its edge's six points, and the `reach` of all those. */
function placeNodes(tree, nodes, isFolded) {
  const { arrangement } = tree;
  const down = arrangement.direction === "down";
  const oriented = (sizes) => (down ? [0, 1] : [1, 0]).map((axis) => sizes.map((size) => size[axis]));
  const [boxAcross, boxAlong] = oriented(nodes.map((node) => tree.boxSize(node, isFolded(node))));
  const [labelAcross, labelAlong] = oriented(nodes.map((node) => tree.labelSize(node)));
  const position = new Map(nodes.map((node, i) => [node, i]));
  const parent = nodes.map((node) => position.get(tree.parent[node]) ?? -1);
  const isLeaf = (i) => parent[i + 1] !== i;

  const group = [];
  parent.forEach((above, i) => {
    group[i] = arrangement.layered && i ? group[above] + 1 : above + 1;
  });
  const largest = (values) => {
    const most = [];
    values.forEach((value, i) => {
      most[group[i]] = Math.max(most[group[i]] ?? 0, value);
    });
    return group.map((key) => most[key]);
  };
  const straight = arrangement.connectors === "straight";
  const lead = largest(labelAlong).map((length, i) => (i ? (straight ? 0 : length) + arrangement.fork + arrangement.stem : 0));
  const length = arrangement.layered ? largest(boxAlong) : boxAlong;
  let bottom = [];
  parent.forEach((above, i) => {
    bottom[i] = (bottom[above] ?? 0) + Math.ceil((lead[i] + length[i]) * 1024 - 0.01) / 1024;
  });
  const start = bottom.map((end, i) => end - length[i]);
  const baseline = start.reduce((a, b) => Math.max(a, b));
  const boxStart = start.map((own, i) => (arrangement.align_leaves && isLeaf(i) ? baseline : own));
  if (arrangement.align_leaves) bottom = bottom.map((own, i) => (isLeaf(i) ? Infinity : own));

  const breadth = boxAcross.map((own, i) => Math.max(own, labelAcross[i] * (straight ? 2 : 1)));
  const needs = breadth.map((own) => own + arrangement.gap);
  const centres = arrangement.packing === "tidy" ? tidyLayout(parent, needs, bottom) : leavesLayout(parent, needs);
  const least = centres.reduce((low, centre, i) => Math.min(low, centre - breadth[i] / 2), Infinity);
  const across = centres.map((centre) => centre - least);

  const point = (a, b) => (down ? [a, b] : [b, a]).map((value) => value * tree.em);
  const depth = [];
  const spots = nodes.map((node, i) => {
    depth[i] = i ? depth[parent[i]] + 1 : 0;
    const [above, forkStart, labelEnd] = [parent[i], start[i] - lead[i], start[i] - arrangement.stem];
    const box = point(across[i], boxStart[i] + boxAlong[i] / 2);
    const span = (a, b, breadth, length) => [...point(a - breadth / 2, b), ...point(a + breadth / 2, b + length)];
    const rectangle = span(across[i], boxStart[i], boxAcross[i], boxAlong[i]);
    const reach = around([span(across[i], boxStart[i], breadth[i], boxAlong[i]), span(across[above] ?? across[i], boxStart[above] ?? 0, 0, 0)]);
    const spot = { node, depth: depth[i], box, rectangle, reach };
    if (straight && i) {
      const tail = [across[above], boxStart[above] + boxAlong[above]];
      const step = [across[i] - tail[0], boxStart[i] - tail[1]];
      const hidden = Math.min(labelAcross[i] / Math.max(Math.abs(step[0]), 1e-9), labelAlong[i] / step[1]) * 0.505;
      const at = (share) => point(tail[0] + share * step[0], tail[1] + share * step[1]);
      return { ...spot, label: at(0.5), edge: [0, 0, 0, 0.5 - hidden, 0.5 + hidden, 1].map(at) };
    }
    const turns = arrangement.connectors === "square" ? [0.55, 0.55] : [0, 1];
    const edge = i && [
      point(across[above], boxStart[above] + boxAlong[above]),
      point(across[above], forkStart + arrangement.fork * turns[0]),
      point(across[i], forkStart + arrangement.fork * turns[1]),
      point(across[i], labelEnd - labelAlong[i]),
      point(across[i], labelEnd),
      point(across[i], boxStart[i]),
    ];
    return { ...spot, label: point(across[i], labelEnd - labelAlong[i] / 2), edge };
  });
  const farthest = (end) => nodes.reduce((most, _, i) => Math.max(most, end(i)), 0);
  const extent = point(farthest((i) => across[i] + breadth[i] / 2), farthest((i) => boxStart[i] + boxAlong[i]));
  return { spots, extent };
}
