/* A whole model's answer from its leaves, as treeviz/routing/scoring.py and links.py make it. */
/* exported modelAnswers */

const LINKS = {
  LOGISTIC: (scores) => scores.map((x) => 1 / (1 + Math.exp(-x))),
  SOFTMAX: (scores) => {
    const powers = scores.map((x) => Math.exp(x - Math.max(...scores)));
    const total = powers.reduce((a, b) => a + b);
    return powers.map((power) => power / total);
  },
  EXP: (scores) => scores.map(Math.exp),
  SOFTPLUS: (scores) => scores.map((x) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)))),
  SIGNED_SQUARE: (scores) => scores.map((x) => x * Math.abs(x)),
  SORTED: (scores) => [...scores].sort((a, b) => a - b),
  MEAN_AND_VARIANCE: (scores) => scores.map((x, at) => (at ? Math.exp(2 * x) : x)),
  ANOMALY: (scores) => scores.map((x) => -(2 ** -x)),
};

function rawScores(scoring, leaves) {
  const { nodeScores, treeOutputs, weights } = scoring;
  if (scoring.pooling === "MEDIAN") {
    const sorted = leaves.map((leaf, tree) => [nodeScores[0][leaf], weights[tree]]).sort((a, b) => a[0] - b[0]);
    const half = sorted.reduce((sum, [, weight]) => sum + weight, 0) / 2;
    let running = 0;
    return [sorted.find(([, weight]) => (running += weight) >= half)[0]];
  }
  const sums = scoring.base.map(() => 0);
  leaves.forEach((leaf, tree) => nodeScores.forEach((scores, at) => (sums[treeOutputs[tree] + at] += scores[leaf])));
  return sums.map((sum, at) => sum / scoring.divisor + scoring.base[at]);
}

/** Each answer is a `value`, or the `name` of a class with its `probability` if it has one. */
function modelAnswers(scoring, leaves) {
  const scores = rawScores(scoring, leaves).map((score) => score * scoring.scale);
  const outputs = LINKS[scoring.link]?.(scores) ?? scores;
  if (!scoring.classNames.length) return outputs.map((value) => ({ value }));
  const hasOneForEachClass = outputs.length === scoring.classNames.flat().length;
  return scoring.classNames.map((names) => {
    const own = outputs.splice(0, hasOneForEachClass ? names.length : 1);
    const chosen = hasOneForEachClass ? own.indexOf(Math.max(...own)) : Number(own[0] > scoring.cut);
    const probability = (hasOneForEachClass ? own : [1 - own[0], own[0]])[chosen];
    return { name: names[chosen], probability: scoring.hasProbabilities ? probability : null };
  });
}
