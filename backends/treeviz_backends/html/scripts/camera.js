/* Pan and zoom, by mouse, wheel and touch. */
/* exported Camera */

const NATURAL = 4 / 3; // pixels a point
const EDGE_ROOM = 24;
const DRAG_SLACK = 4;

class Camera {
  constructor(svg) {
    Object.assign(this, { svg, x: 0, y: 0, scale: NATURAL, pointers: new Map(), travelled: 0 });
    svg.addEventListener("pointerdown", (event) => {
      if (!this.pointers.size) this.travelled = 0;
      this.pointers.set(event.pointerId, this.local(event));
    });
    window.addEventListener("pointermove", (event) => this.drag(event));
    for (const name of ["pointerup", "pointercancel"]) {
      window.addEventListener(name, (event) => this.pointers.delete(event.pointerId));
    }
    const wheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode || event.ctrlKey ? 0.02 : 0.002)), this.local(event));
    };
    svg.addEventListener("wheel", wheel, { passive: false });
  }

  get dragged() {
    return this.travelled > DRAG_SLACK;
  }

  get size() {
    const { width, height } = this.svg.getBoundingClientRect();
    return [width, height];
  }

  local(event) {
    const { left, top } = this.svg.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  drag(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const now = this.local(event);
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    this.pointers.set(event.pointerId, now);
    this.travelled += distance(now, before);
    if (other) this.zoom(distance(now, other) / (distance(before, other) || 1), other);
    else this.pan(now[0] - before[0], now[1] - before[1]);
  }

  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.svg.querySelector("#world").setAttribute("transform", `translate(${this.x} ${this.y}) scale(${this.scale})`);
  }

  zoom(factor, [x, y] = this.size.map((side) => side / 2)) {
    const change = Math.min(Math.max(this.scale * factor, 0.002), 12) / this.scale;
    this.scale *= change;
    this.pan((this.x - x) * (change - 1), (this.y - y) * (change - 1));
  }

  /** Shows all of `extent`; but no smaller than `least`, in which case `focus` is kept in view. */
  fit(extent, least = 0, focus = [0, 0]) {
    const room = this.size.map((side) => Math.max(side - 2 * EDGE_ROOM, 1));
    this.scale = Math.max(Math.min(room[0] / extent[0], room[1] / extent[1], 1.5 * NATURAL), least * NATURAL);
    [this.x, this.y] = extent.map((length, axis) => {
      const spare = room[axis] - length * this.scale;
      const centred = room[axis] / 2 - focus[axis] * this.scale;
      return EDGE_ROOM + (spare >= 0 ? spare / 2 : Math.min(Math.max(centred, spare), 0));
    });
    this.pan(0, 0);
  }

  /** Brings a point to the middle, at a readable size, unless it is already well in view. */
  reveal(point) {
    if (this.scale < 0.7 * NATURAL) this.zoom(NATURAL / this.scale);
    const shown = [this.x + point[0] * this.scale, this.y + point[1] * this.scale];
    const moves = this.size.map((side, axis) =>
      Math.abs(shown[axis] - side / 2) > side * 0.36 ? side / 2 - shown[axis] : 0,
    );
    this.pan(...moves);
  }
}
