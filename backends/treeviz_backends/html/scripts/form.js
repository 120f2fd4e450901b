/* The form for trying a row, and the words for what becomes of it. */
/* global byId, element, isAnswered, isolated, percent, rounded, setText */
/* exported Form, answerText, verdictText */

const [MISSING_OPTION, OTHER_OPTION] = ["missing", "other"]; // the values of all others are numbers
const DAY = 86_400_000; // milliseconds
const ANSWERS_TOLD = 6;

function answerText(answer) {
  if (answer.isMissing) return "missing";
  return answer.isOther ? "something else" : answer.text;
}

function problemText(state, { problem, field: position, refusal }) {
  if (problem === "cut off") return "The row's branch is cut off in the file";
  const field = state.trial.fields[position];
  const [name, answer] = [isolated(field.name), state.row.get(field.column)];
  if (problem === "refused") return `This page cannot route on ${name}: ${refusal}`;
  if (problem === "unanswered") return `Next, give ${name}`;
  const given = `${name} is ${isolated(answerText(answer))}`;
  if (problem === "rounded") return `${given}, within the rounding of the file's threshold`;
  if (problem === "no branch" || !field.takesNumbers) return `${given}, which no branch takes`;
  if (field.ticksAMillisecond) return `${name} must be a date, such as 2024-03-31`;
  return Number.isNaN(Number(answer.text)) ? `${name} must be a number, such as 1234.5` : `${given}, which is out of range`;
}

function treeVerdict(state) {
  const { view, stop } = state;
  if (stop.problem) return problemText(state, stop);
  const leaf = view.rowPath.at(-1);
  if (leaf === undefined) return `The row does not pass through node #${view.tree.id[0]}`;
  const what = state.model ? "This tree gives" : `${state.leafMeaning[0].toUpperCase()}${state.leafMeaning.slice(1)}:`;
  return `${what} ${isolated(view.tree.headingOf(leaf))} (leaf #${view.tree.id[leaf]})`;
}

function modelVerdict(state) {
  if (state.model.refusal) return `The model gives no prediction here: ${state.model.refusal}`;
  const { answers } = state;
  if (!answers) {
    const stuck = state.routed.stops.filter((stop) => stop.problem);
    const isFault = (stop) => stop.problem !== "unanswered";
    return problemText(state, stuck.find(isFault) ?? stuck.reduce((a, b) => (b.field < a.field ? b : a)));
  }
  const texts = answers.slice(0, ANSWERS_TOLD).map(({ value, name, probability }) => {
    if (name === undefined) return rounded(value, 4);
    return probability === null ? name : `${name} (probability ${percent(probability, 1)})`;
  });
  return `The model predicts ${texts.join(", ")}${answers.length > ANSWERS_TOLD ? " and more" : ""}`;
}

function verdictText(state) {
  if (!state.trial || !(state.hasRow || state.showsForm)) return "";
  const isToldByModel = state.model?.scoring && state.stop.problem;
  const texts = [state.model && modelVerdict(state), state.view && !isToldByModel && treeVerdict(state)];
  return `${texts.filter(Boolean).join(". ")}.`;
}

/** A cut lies within a float32's step of its threshold, so seven digits give the threshold. */
function distanceText(field, { value, cut }) {
  const unit = field.ticksAMillisecond * DAY;
  const threshold = unit ? cut : Number(cut.toPrecision(7)) * (Math.abs(cut) > 1e-34);
  const name = unit ? new Date(cut / field.ticksAMillisecond).toISOString().slice(0, 16).replace("T", " ") : threshold;
  if (value === threshold) return `right on the threshold ${name}`;
  const distance = rounded(Math.abs(value - threshold) / (unit || 1), 3) + (unit ? " days" : "");
  return `${distance} ${value > threshold ? "above" : "below"} the nearest threshold, ${name}`;
}

class FieldEditor {
  constructor(field, id, onAnswer) {
    Object.assign(this, { field, hint: element("small", { id: `${id}-hint` }) });
    const controls = field.takesNumbers ? this.forNumber(id, onAnswer) : this.forCategory(id, onAnswer);
    this.input.setAttribute("aria-describedby", this.hint.id);
    const label = element("label", { htmlFor: id }, element("bdi", {}, field.name));
    this.root = element("div", { className: "field" }, label, ...controls, this.hint);
  }

  forNumber(id, onAnswer) {
    this.input = element("input", { id, type: "text", autocomplete: "off", spellcheck: false });
    this.input.placeholder = this.field.ticksAMillisecond ? "2024-03-31" : "a number";
    this.input.addEventListener("input", () => onAnswer({ text: this.input.value }));
    this.missing = element("input", { type: "checkbox", ariaLabel: `${this.field.name} is missing` });
    this.missing.addEventListener("change", () => onAnswer({ text: this.input.value, isMissing: this.missing.checked }));
    const controls = [this.input, element("label", { className: "missing" }, this.missing, "missing")];
    if (!this.field.suggested.length) return controls;
    this.input.setAttribute("list", `${id}-words`);
    return [...controls, element("datalist", { id: `${id}-words` }, ...this.field.suggested.map((word) => new Option(word)))];
  }

  forCategory(id, onAnswer) {
    const { choices, takesOther } = this.field;
    this.input = element("select", { id }, new Option("choose…", ""));
    choices.forEach((name, at) => this.input.add(new Option(name, at)));
    if (takesOther) this.input.add(new Option("something else", OTHER_OPTION));
    this.input.add(new Option("missing", MISSING_OPTION));
    this.input.addEventListener("change", () => {
      const { value } = this.input;
      onAnswer({ text: choices[value] ?? "", isMissing: value === MISSING_OPTION, isOther: value === OTHER_OPTION });
    });
    return [this.input];
  }

  /** `nearest` is undefined off the path, and null where no threshold has been met. */
  draw(answer, nearest) {
    const { field, input } = this;
    let value = answer?.text ?? "";
    if (!field.takesNumbers) {
      const choice = field.choices.indexOf(value);
      value = (answer?.isMissing && MISSING_OPTION) || (answer?.isOther && OTHER_OPTION) || (choice < 0 ? "" : String(choice));
    }
    if (input.value !== value) input.value = value;
    if (this.missing) this.missing.checked = Boolean(answer?.isMissing);
    this.root.classList.toggle("needed", nearest !== undefined && !isAnswered(answer));
    this.root.classList.toggle("is-missing", Boolean(answer?.isMissing));
    setText(this.hint, nearest ? distanceText(field, nearest) : "");
  }
}

class Form {
  constructor(onAnswer) {
    Object.assign(this, { onAnswer, editors: new Map() });
  }

  editor(field) {
    if (!this.editors.has(field)) {
      const made = new FieldEditor(field, `field-${this.editors.size}`, (answer) => this.onAnswer(field.column, answer));
      this.editors.set(field, made);
    }
    return this.editors.get(field);
  }

  /** One tree asks its questions in the order of the path. A whole model needs nearly all. */
  draw(state) {
    const [{ fields, readings }, { asked }] = [state.trial, state.routed];
    const usable = [...new Set(readings.filter((reading) => !reading.refusal).map((reading) => reading.field))];
    const first = state.model ? usable.sort((a, b) => a - b) : [...asked.keys()];
    const others = state.model ? [] : usable.filter((position) => !asked.has(position));
    byId("others").hidden = !others.length;
    setText(byId("others-title"), `${others.length} not on the path`);
    for (const [id, positions] of [["asked", first], ["unasked", byId("others").open ? others : []]]) {
      const editors = positions.map((position) => this.editor(fields[position]));
      editors.forEach((editor, at) => editor.draw(state.row.get(editor.field.column), asked.get(positions[at])));
      this.arrange(byId(id), editors.map((editor) => editor.root));
    }
  }

  /** Elements that are in place stay there, since moving one would take the focus from it. */
  arrange(parent, children) {
    const wanted = new Set(children);
    for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
    children.forEach((child, at) => parent.children[at] !== child && parent.insertBefore(child, parent.children[at] ?? null));
  }
}
