/* Finds nodes by feature, class, value or id. */
/* exported findNodes */

function findNodes(model, query) {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return [];
  const byId = /^#\d+$/.test(wanted) ? model.id.indexOf(Number(wanted.slice(1))) : -1;
  if (byId >= 0) return [byId];
  model.lowered ??= [model.headings, model.edges].map((texts) => texts.map((text) => text.toLowerCase()));
  const [inHeading, inEdge] = model.lowered.map((texts) => texts.map((text) => text.includes(wanted)));
  const hits = [];
  for (let node = 0; node < model.count; node++) {
    if (inHeading[model.heading[node]] || inEdge[model.edge[node]]) hits.push(node);
  }
  return hits;
}
