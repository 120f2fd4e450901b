/* The last step of the tidy layout, as in treeviz/layout/squeeze.py. */
/* exported squeezed */

const CENTRING_ROUNDS = 8;

function squeezed(children, breadth, centres, neighbours) {
  const column = [];
  const half = new Float64Array(breadth.length);
  for (let i = breadth.length - 1; i >= 0; i--) {
    column[i] = children[i].length === 1 ? column[i + 1] : i;
    half[column[i]] = Math.max(half[column[i]], breadth[i] / 2);
  }
  const rank = (i) => (children[i].length > 1 ? children[i][1] * 2 - 1 : i * 2);
  const forks = children.flatMap((own, i) => (own.length > 1 ? [[i, column[own[0]], column[own.at(-1)]]] : []));
  const rules = [
    ...neighbours.map(([a, b]) => [column[a], column[b], (breadth[a] + breadth[b]) / 2]),
    ...forks.flatMap(([fork, first, last]) => [[first, fork, 0], [fork, last, 0]]),
  ];
  const rightwards = [...rules].sort((p, q) => rank(p[1]) - rank(q[1]));
  const leftwards = rules.map(([a, b, apart]) => [b, a, apart]).sort((p, q) => rank(q[1]) - rank(p[1]));
  const pushed = (start, order) => {
    const x = Float64Array.from(start);
    for (const [source, target, apart] of order) x[target] = Math.max(x[target], x[source] + apart);
    return x;
  };
  const reach = (x) => x.reduce((most, own, i) => Math.max(most, own + half[i]), 0);

  const lowest = pushed(half, rightwards);
  const [width, before] = [reach(lowest), reach(centres)];
  if (before - width < (breadth.reduce((a, b) => a + b) / breadth.length) * 0.999) return centres;
  const highest = pushed(half.map((own) => own - width), leftwards);
  const wanted = centres.map((own, i) => Math.min(Math.max((own * width) / before, lowest[i]), -highest[i]));
  const fromRight = pushed(wanted.map((own) => -own), leftwards);
  let x = pushed(wanted, rightwards).map((own, i) => (own - fromRight[i]) / 2);

  for (let round = 0; round < CENTRING_ROUNDS; round++) {
    const [least, most] = [x.map((own, i) => half[i] - own), x.map((own, i) => width - half[i] - own)];
    for (const [a, b, apart] of rules) {
      const slack = (x[b] - x[a] - apart) / 2;
      [least[b], most[a]] = [Math.max(least[b], -slack), Math.min(most[a], slack)];
    }
    const pull = new Float64Array(x.length);
    for (const [fork, first, last] of forks) {
      const offCentre = (x[first] + x[last]) / 2 - x[fork];
      pull[fork] += offCentre;
      pull[first] -= offCentre / 2;
      pull[last] -= offCentre / 2;
    }
    x = x.map((own, i) => own + Math.min(Math.max(pull[i] / 2, least[i]), most[i]));
  }
  return column.map((own) => x[own]);
}
