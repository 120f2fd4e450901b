/* All that the reader can change. The page is drawn from this, and holds no state of its own. */
/* global Tree, Trial, View, isAnswered, modelAnswers */
/* exported State */

class State {
  constructor(data) {
    Object.assign(this, { members: data.members, model: data.model, leafMeaning: data.leafMeaning });
    this.trials = data.trials.map((table) => new Trial(table));
    this.views = new Map();
    this.shown = this.model ? null : 0; // a position among the members; null for the overview
    const fields = this.trials.flatMap((trial) => trial.fields).filter((field) => field.start);
    this.row = new Map(fields.map((field) => [field.column, field.start]));
    this.showsForm = this.row.size > 0;
    this.reroute();
  }

  get member() {
    return this.members[this.shown ?? 0];
  }

  get trial() {
    return this.trials[this.member.trial];
  }

  /** Undefined on the overview, and until `resize` has said how much room a tree has. */
  get view() {
    return this.views.get(this.shown);
  }

  get hasRow() {
    return [...this.row.values()].some(isAnswered);
  }

  /** Where the row stops in the tree that is shown. */
  get stop() {
    return this.routed?.stops[this.trial.roots.indexOf(this.member.root)];
  }

  /** Null unless the row reaches a leaf in every tree. */
  get answers() {
    if (!this.model?.scoring || this.routed.stops.some((stop) => stop.problem)) return null;
    return modelAnswers(this.model.scoring, this.routed.stops.map((stop) => stop.node));
  }

  resize(size) {
    if (this.shown === null) return;
    if (this.view) return this.view.resize(size);
    this.views.set(this.shown, new View(new Tree(this.member.tree), size));
    this.followRow();
  }

  show(position) {
    this.shown = position;
    this.reroute();
  }

  toggleForm() {
    this.showsForm = !this.showsForm;
    this.followRow();
  }

  answer(column, answer) {
    this.row.set(column, answer);
    this.reroute();
  }

  markRestMissing() {
    for (const { column } of this.trial.fields) {
      if (!isAnswered(this.row.get(column))) this.row.set(column, { text: "", isMissing: true });
    }
    this.reroute();
  }

  clearRow() {
    this.row.clear();
    this.reroute();
  }

  reroute() {
    this.routed = this.trial?.route(this.row);
    this.followRow();
  }

  /** A path that has not changed leaves the reader's place alone. */
  followRow() {
    const { view, stop } = this;
    if (!view || !stop) return;
    const path = this.hasRow || this.showsForm ? view.tree.pathTowards(stop.node - this.member.root) : [];
    if (path.at(-1) !== view.rowPath.at(-1)) view.follow(path);
  }
}
