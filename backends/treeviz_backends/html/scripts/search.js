/* Finds nodes by feature, class, category, test, count or id. */
/* exported findNodes */

/** So that `<=51.3` finds `≤ 51.3`. */
function comparable(text) {
  const plain = text.normalize("NFKC").toLowerCase().replaceAll("≤", "<=").replaceAll("≥", ">=").replaceAll("−", "-");
  return plain.replace(/\s*([<>=]+)\s*/g, "$1").replace(/\s+/g, " ").trim();
}

const searchTerms = new WeakMap();

function termsOf(tree) {
  if (!searchTerms.has(tree)) {
    const [headings, edges] = [tree.headings, tree.edges].map((texts) => texts.map(comparable));
    searchTerms.set(tree, { headings, edges, lists: tree.categoryLists.map((names) => names.map(comparable)) });
  }
  return searchTerms.get(tree);
}

/** A whole name matches only itself. Part of one is looked for only if nothing is called that. */
function findNodes(tree, query) {
  const wanted = comparable(query);
  if (!wanted) return [];
  const { headings, edges, lists } = termsOf(tree);
  const [, mark, digits] = /^(#|n=)?(\d+)$/.exec(wanted) ?? [];
  const [id, rows] = [mark !== "n=", mark !== "#"].map((applies) => (applies && digits ? Number(digits) : NaN));
  // In a whole test such as `age <= 30`, what must follow each heading.
  const rests = headings.map((name) => (name && wanted.startsWith(name) ? wanted.slice(name.length).trim() : ""));

  const matching = (fits) => {
    const [inHeading, inEdge] = [headings, edges].map((texts) => texts.map((text) => fits(text, wanted)));
    const inList = lists.map((names) => names.some((name) => fits(name, wanted)));
    const hits = [];
    for (let node = 0; node < tree.count; node++) {
      const rest = node ? rests[tree.heading[tree.parent[node]]] : "";
      const isTest = rest && fits(edges[tree.edge[node]], rest.replace(/^=/, ""), true);
      const isNamed = inHeading[tree.heading[node]] || inEdge[tree.edge[node]] || inList[tree.categories[node]];
      if (isNamed || isTest || tree.id[node] === id || tree.rows?.[node] === rows) hits.push(node);
    }
    return hits;
  };
  const whole = matching((text, part) => text === part || text === `is ${part}` || text === `${part} or missing`);
  return whole.length ? whole : matching((text, part, fromStart) => (fromStart ? text.startsWith(part) : text.includes(part)));
}
