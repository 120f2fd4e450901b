/* Steps a row through the table that Python compiled, as treeviz/routing/program.py does. */
/* exported Trial, isAnswered */

const [LOW, HIGH, MISSING, INVALID] = [0, 1, 2, 3];
const STOPPED = -1;
const PLAIN_NUMBER = /^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$/i;

function isAnswered(answer) {
  return Boolean(answer && (answer.isMissing || answer.isOther || answer.text.trim()));
}

/** Null if the text is none. A comma is refused, since it may part thousands or decimals. */
function typedNumber(field, text) {
  const plain = text.normalize("NFKC").trim().replace("−", "-");
  if (field.ticksAMillisecond) {
    const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d+)?)?))?$/.exec(plain) ?? [];
    const milliseconds = Date.parse(`${day}T${time ?? "00:00"}Z`);
    return Number.isNaN(milliseconds) ? null : milliseconds * field.ticksAMillisecond;
  }
  return PLAIN_NUMBER.test(plain) ? Number(plain.replace(/inf(inity)?/i, "Infinity")) : null;
}

class Trial {
  constructor(table) {
    Object.assign(this, table);
  }

  /** The number or the category's code for a reading: NaN if missing, and null if invalid. */
  value(reading, answer) {
    if (answer.isMissing) return reading.ofMissing;
    if (answer.isOther) return reading.ofOther;
    const field = this.fields[reading.field];
    const number = field.takesNumbers ? typedNumber(field, answer.text) : null;
    const choice = number === null ? field.choices.indexOf(answer.text) : field.numbers.indexOf(number);
    if (reading.asCategory) return choice < 0 ? reading.ofOther : reading.ofChoices[choice];
    const own = number ?? (choice < 0 ? null : reading.ofChoices[choice]);
    const verdict = own === null ? INVALID : reading.uncompared.find((r) => r.least <= own && own <= r.most)?.verdict;
    if (verdict === undefined) return own;
    return verdict === MISSING ? NaN : null;
  }

  fieldAt(node) {
    return this.fields[this.readings[this.reads[node]].field];
  }

  /** The state that a category leads to, if the split lists it. */
  byCategory(state, code) {
    const keys = this.categoryKeys;
    const key = state * this.categoryStride + Math.min(code, this.categoryStride - 2) + 1;
    let [low, high] = [0, keys.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (keys[middle] < key) low = middle + 1;
      else high = middle;
    }
    return keys[low] === key ? this.categoryTargets[low] : undefined;
  }

  /**
   * Where the row stops in each tree, and any problem there. Also the fields that were asked for,
   * in order, each with its value and the cut nearest to that.
   */
  route(row) {
    const values = this.readings.map((reading) => {
      const answer = row.get(this.fields[reading.field].column);
      return isAnswered(answer) ? this.value(reading, answer) : undefined;
    });
    const asked = new Map();
    return { stops: Array.from(this.roots, (root) => this.walk(root, values, asked)), asked };
  }

  walk(root, values, asked) {
    let [state, node, stop] = [root, root, null];
    while (this.reads[state] !== STOPPED) {
      if (state < this.nodeCount) node = state;
      const [reading, value, cut] = [this.readings[this.reads[state]], values[this.reads[state]], this.cut[state]];
      const { field } = reading;
      stop = (problem) => ({ node, field, problem, refusal: reading.refusal });
      if (reading.refusal) return stop("refused");
      if (!asked.has(field)) asked.set(field, null);
      if (value === undefined) return stop("unanswered");
      if (value === null) return stop("invalid");
      if (this.doubt.length && this.doubt[0][state] < value && value <= this.doubt[1][state]) return stop("rounded");
      const nearest = asked.get(field);
      const isNearer = Number.isFinite(value - cut) && (!nearest || Math.abs(value - cut) < Math.abs(value - nearest.cut));
      if (isNearer && !reading.asCategory) asked.set(field, { value, cut });

      let verdict = value > cut ? HIGH : LOW;
      if (Number.isNaN(value)) verdict = MISSING;
      const listed = reading.asCategory && verdict !== MISSING ? this.byCategory(state, value) : undefined;
      state = listed ?? state + this.steps[verdict][state];
    }
    if (state >= this.nodeCount) return stop("no branch");
    return { node: state, problem: this.hasAnswer[state] ? null : "cut off" };
  }
}
