/* Which part of the tree is on the screen. A rectangle is [left, top, right, bottom], in points. */
/* exported Camera, around */

const NATURAL = 4 / 3; // pixels a point
const READABLE = 0.75 * NATURAL;
const LARGEST_FIT = 1.5 * NATURAL;
const LARGEST_SCALE = 12;
const EDGE_ROOM = 16; // pixels

function around(rectangles) {
  const found = [Infinity, Infinity, -Infinity, -Infinity];
  for (const own of rectangles) own.forEach((side, at) => (found[at] = (at < 2 ? Math.min : Math.max)(found[at], side)));
  return found;
}

class Camera {
  constructor(size, offset = [0, 0], scale = NATURAL) {
    Object.assign(this, { size, offset, scale });
  }

  copy() {
    return new Camera([...this.size], [...this.offset], this.scale);
  }

  onScreen(rectangle) {
    return rectangle.map((side, at) => side * this.scale + this.offset[at % 2]);
  }

  /** Whether any of the rectangle is on the screen, or within `margin` pixels of it. */
  sees(rectangle, margin = 0) {
    const [left, top, right, bottom] = this.onScreen(rectangle);
    return right > -margin && bottom > -margin && left < this.size[0] + margin && top < this.size[1] + margin;
  }

  seesAllOf(rectangle) {
    const [left, top, right, bottom] = this.onScreen(rectangle);
    return left >= 0 && top >= 0 && right <= this.size[0] && bottom <= this.size[1];
  }

  pan(...steps) {
    this.offset = this.offset.map((own, axis) => own + steps[axis]);
  }

  /** The point, in pixels, stays where it is. */
  zoom(factor, least, point = this.size.map((side) => side / 2)) {
    const change = Math.min(Math.max(this.scale * factor, Math.min(least, this.scale)), LARGEST_SCALE) / this.scale;
    this.scale *= change;
    this.offset = this.offset.map((own, axis) => point[axis] + (own - point[axis]) * change);
  }

  scaleToHold(rectangle) {
    const ratios = this.size.map((side, axis) => Math.max(side - 2 * EDGE_ROOM, 1) / (rectangle[axis + 2] - rectangle[axis]));
    return Math.min(...ratios);
  }

  get isReadable() {
    return this.scale >= READABLE * 0.9;
  }

  /** Whether all of the rectangle fits at a readable size. */
  canRead(rectangle) {
    return this.scaleToHold(rectangle) >= READABLE;
  }

  centre(rectangle) {
    this.offset = this.size.map((side, axis) => (side - (rectangle[axis] + rectangle[axis + 2]) * this.scale) / 2);
  }

  fit(rectangle) {
    this.scale = Math.min(this.scaleToHold(rectangle), LARGEST_FIT);
    this.centre(rectangle);
  }

  /** Fits as much as can be read. What does not fit is shown around `focus`. */
  frame(rectangle, focus) {
    this.scale = Math.max(Math.min(this.scaleToHold(rectangle), LARGEST_FIT), READABLE);
    this.centreWithin(rectangle, focus);
    this.bring(focus);
  }

  /** Centres `focus`, but leaves no blank side while some of the tree's `bounds` are off the other. */
  centreWithin(bounds, focus) {
    this.centre(focus);
    const [shown, whole] = [this.onScreen(bounds), this.copy()];
    whole.centre(bounds);
    this.offset = this.offset.map((own, axis) => {
      const [before, after] = [shown[axis] - EDGE_ROOM, this.size[axis] - EDGE_ROOM - shown[axis + 2]];
      return before + after >= 0 ? whole.offset[axis] : own - Math.max(before, 0) + Math.max(after, 0);
    });
  }

  /** The least move that shows the rectangle. It zooms out only as far as text stays readable. */
  bring(rectangle) {
    if (this.seesAllOf(rectangle)) return;
    const [left, top, right, bottom] = this.onScreen(rectangle);
    this.zoom(Math.min(this.scaleToHold(rectangle) / this.scale, 1), READABLE, [(left + right) / 2, (top + bottom) / 2]);
    this.shiftTo(rectangle);
  }

  shiftTo(rectangle) {
    const shown = this.onScreen(rectangle);
    const steps = this.size.map((side, axis) => {
      const [least, most] = [EDGE_ROOM - shown[axis], side - EDGE_ROOM - shown[axis + 2]];
      return Math.min(Math.max(0, Math.min(least, most)), Math.max(least, most));
    });
    this.pan(...steps);
  }

  /** Shows a node at a readable size, with its surroundings if they fit. */
  reveal(bounds, rectangle, surroundings = rectangle) {
    const isFarOff = !this.isReadable || !this.sees(rectangle, Math.min(...this.size) / 2);
    if (!this.isReadable) this.scale = NATURAL;
    if (isFarOff) this.centreWithin(bounds, rectangle);
    this.bring(surroundings);
    this.bring(rectangle);
  }
}
