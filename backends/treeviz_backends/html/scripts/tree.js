/* The tree that Python packed into the page, and which of its nodes are open. */
/* exported loadModel */

async function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

async function loadModel(data) {
  const [numbers, strings] = await Promise.all([unpack(data.numbers), unpack(data.strings)]);
  const model = { ...data };
  data.columns.forEach((name, position) => {
    model[name] = new Int32Array(numbers, 4 * position * data.count, data.count);
  });
  const starts = new Float64Array(data.count);
  for (let node = 1; node < data.count; node++) starts[node] = starts[node - 1] + model.length[node - 1];
  const decoder = new TextDecoder();

  return Object.assign(model, {
    firstOpen: model.open.slice(),

    /** A node's SVG, and the words for its panel. */
    parts(node) {
      const bytes = new Uint8Array(strings, starts[node], model.length[node]);
      const [box, label, panel] = decoder.decode(bytes).split("\x02");
      const [clause, counts, text] = panel.split("\x01");
      return { box, label, clause, counts, text };
    },

    visible() {
      const nodes = [];
      for (let node = 0; node < data.count; node += model.open[node] ? 1 : model.size[node]) nodes.push(node);
      return nodes;
    },

    children(node) {
      const found = [];
      for (let child = node + 1; child < node + model.size[node]; child += model.size[child]) found.push(child);
      return found;
    },

    path(node) {
      const nodes = [];
      for (let step = node; step >= 0; step = model.parent[step]) nodes.push(step);
      return nodes.reverse();
    },

    openWayTo(node) {
      for (const above of model.path(node).slice(0, -1)) model.open[above] = 1;
    },
  });
}
