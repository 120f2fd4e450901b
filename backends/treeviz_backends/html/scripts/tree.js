/* One tree as Python drew it. Nodes are numbered in preorder, and nothing here ever changes. */
/* exported Tree */

const END_OF_NODE = 1; // a byte
const DECODER = new TextDecoder("utf-8", { ignoreBOM: true });

class Tree {
  constructor(columns) {
    Object.assign(this, columns);
    this.parent = this.toParent.map((step, node) => node - step);
    this.position = this.toPosition.map((step, node) => node + step);
    this.id = this.toId.map((step, node) => node + step);
    this.partEnds = new Map();
  }

  isSplit(node) {
    return this.size[node] > 1;
  }

  /** One piece of a node's SVG or words: its label, box, foldedBox, clause, summary or counts. */
  part(name, node) {
    const bytes = this.parts[name];
    if (!this.partEnds.has(name)) {
      let end = -1;
      this.partEnds.set(name, Array.from(this.size, () => (end = bytes.indexOf(END_OF_NODE, end + 1))));
    }
    const ends = this.partEnds.get(name);
    return DECODER.decode(bytes.subarray(node ? ends[node - 1] + 1 : 0, ends[node]));
  }

  /** As in a static SVG. */
  tooltip(node, isFolded) {
    const test = node && this.edgeOf(node) ? `: ${this.headingOf(this.parent[node])} ${this.edgeOf(node)}` : "";
    return `#${this.id[node]}${test}\n${this.part(isFolded && this.parts.foldedCounts ? "foldedCounts" : "counts", node)}`.trimEnd();
  }

  headingOf(node) {
    return this.headings[this.heading[node]];
  }

  edgeOf(node) {
    return this.edges[this.edge[node]];
  }

  /** The width and height in ems. */
  boxSize(node, isFolded) {
    return (isFolded ? this.foldedSizes : this.boxSizes).map((sides) => sides[node] / 1e4);
  }

  labelSize(node) {
    return this.labelSizes.map((sides) => sides[node] / 1e4);
  }

  children(node) {
    const found = [];
    for (let child = node + 1; child < node + this.size[node]; child += this.size[child]) found.push(child);
    return found;
  }

  path(node) {
    const nodes = [];
    for (let step = node; step >= 0; step = this.parent[step]) nodes.push(step);
    return nodes.reverse();
  }

  /** The path towards a position in the whole tree, of which the page may hold only a part. */
  pathTowards(position) {
    const holds = (node) => this.position[node] <= position && position < this.position[node] + this.wholeSize[node];
    const nodes = [];
    for (let node = holds(0) ? 0 : undefined; node !== undefined; node = this.children(node).find(holds)) nodes.push(node);
    return nodes;
  }

  /** The conditions for reaching a node. Each clause already merges those above it on its subject. */
  conditions(node) {
    const last = new Map(this.path(node).slice(1).map((step) => [this.subject[step], step]));
    return [...this.ruleStart, ...[...last.values()].map((step) => this.part("clause", step)).filter(Boolean)];
  }

  /** Each class that the node has rows of, the largest first. */
  classAmounts(node) {
    if (!this.classes) return [];
    const { names, position, classCode, amount, isSummed } = this.classes;
    const [start, end] = [this.position[node], this.position[node] + (isSummed ? this.wholeSize[node] : 1)];
    const sums = new Map();
    position.forEach((own, at) => {
      if (start <= own && own < end) sums.set(classCode[at], (sums.get(classCode[at]) ?? 0) + amount[at]);
    });
    const total = [...sums.values()].reduce((a, b) => a + b, 0);
    const found = [...sums].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
    return found.map(([code, own]) => ({ name: names[code], amount: own, share: own / total }));
  }
}
