/* The reader's place in a tree, tested without a browser. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { runInThisContext } from "node:vm";

const folder = new URL("../../backends/treeviz_backends/html/scripts/", import.meta.url);
const scripts = ["tree", "squeeze", "layout", "camera", "search", "view"];
const source = scripts.map((name) => readFileSync(new URL(`${name}.js`, folder), "utf8")).join("\n");
const { Tree, View } = runInThisContext(`(() => {${source}; return { Tree, View };})()`);

/** A full binary tree, open down to depth 2. Its splits are named for their depths. */
function fullTree(height) {
  const [parent, size, depth] = [[], [], []];
  const grow = (above, level) => {
    const node = parent.push(above) - 1;
    [size[node], depth[node]] = [2 ** (height - level + 1) - 1, level];
    if (level < height) [0, 1].forEach(() => grow(node, level + 1));
  };
  grow(-1, 0);
  const column = (value) => Int32Array.from(parent, (_, node) => value(node));
  const [zeros, sizes] = [column(() => 0), (width, length) => [column(() => width * 1e4), column(() => length * 1e4)]];
  return new Tree({
    count: parent.length,
    em: 10,
    arrangement: { direction: "down", packing: "leaves", connectors: "square", layered: true, gap: 1, fork: 1, stem: 1 },
    toParent: column((node) => node - parent[node]),
    size: column((node) => size[node]),
    firstOpen: column((node) => depth[node] < 2),
    heading: column((node) => depth[node]),
    headings: Array.from({ length: height + 1 }, (_, level) => `level ${level}`),
    edges: [""],
    categoryLists: [[]],
    ...{ toPosition: zeros, toId: zeros, edge: zeros, categories: zeros },
    ...{ boxSizes: sizes(6, 2), foldedSizes: sizes(8, 3), labelSizes: sizes(4, 1) },
  });
}

const fresh = () => new View(fullTree(10), [800, 500]);
const place = (view) => [[...view.spots.keys()], view.cursor, view.showsPanel, view.camera.offset, view.camera.scale];
const centreOnScreen = (view, node) => view.spots.get(node).box.map((own, axis) => own * view.camera.scale + view.camera.offset[axis]);

test("a whole name finds only itself, and a part finds all that hold it", () => {
  const view = fresh();
  view.search("LEVEL 1");
  assert.deepEqual(view.hits, [1, 1024]);
  view.search("el 1");
  assert.equal(view.hits.length, 2 + 1024);
});

test("ending a search brings back the place before it", () => {
  const view = fresh();
  view.walk("child");
  const before = place(view);
  for (const query of ["l", "level 9", "#700", ""]) view.search(query);
  assert.deepEqual(place(view), before);
});

test("what the reader does during a search stays when it ends", () => {
  const view = fresh();
  view.search("#5");
  view.toggle(5);
  const during = place(view);
  view.search("");
  assert.deepEqual(place(view), during);
});

test("folding keeps the node where it is, and takes the cursor out of what it hides", () => {
  const view = fresh();
  view.walk("child");
  view.walk("child");
  const before = centreOnScreen(view, 1);
  view.toggle(1);
  assert.equal(view.cursor, 1);
  centreOnScreen(view, 1).forEach((own, axis) => assert.ok(Math.abs(own - before[axis]) < 1e-6));
});

test("a new row closes only what the row before it opened", () => {
  const view = fresh();
  view.toggle(2);
  const own = [...view.spots.keys()];
  view.follow(view.tree.path(view.tree.count - 1));
  assert.ok(view.camera.seesAllOf(view.box(view.tree.count - 1)));
  view.follow([]);
  assert.deepEqual([...view.spots.keys()], own);
});

test("no run of actions leaves the screen empty or the cursor hidden", () => {
  let seed = 1;
  const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const choose = (items) => items[below(items.length)];
  const view = fresh();
  const actions = [
    () => view.walk(choose(["parent", "child", "child", "previous", "next"])),
    () => view.toggle(choose([...view.spots.keys()])),
    () => view.search(choose(["", "level 7", "#99", "nothing"])),
    () => view.stepToHit(choose([1, -1])),
    () => view.zoom(choose([0.2, 5]), [below(800), below(500)]),
    () => view.step(choose([-900, 0, 900]), choose([-900, 0, 900])),
    () => view.resize([200 + below(1200), 150 + below(700)]),
    () => view.follow(view.tree.path(below(view.tree.count))),
    () => choose([view.fit, view.reset]).call(view),
  ];
  for (let step = 0; step < 4000; step++) {
    choose(actions)();
    assert.ok(view.spots.has(view.cursor));
    assert.ok([...view.spots.values()].some((spot) => view.camera.sees(spot.rectangle)), `step ${step}`);
  }
});
