/* Mouse, wheel and touch on the canvas, turned into changes of the View. */
/* exported connectGestures */

const SLIP = { mouse: 4, pen: 8, touch: 12 }; // pixels that a press may move and still be a click
const LINE = 16; // pixels, for a wheel that counts lines
const LARGEST_ZOOM_STEP = 1.25;

/** `act` runs a function on the View, and then draws the page. */
function connectGestures(svg, act) {
  const pointers = new Map();
  let [pressedAt, isDrag, firstClick] = [null, false, null];
  const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const local = (event) => {
    const { left, top } = svg.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };

  svg.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    [pressedAt, isDrag] = [local(event), pointers.size > 0];
    pointers.set(event.pointerId, pressedAt);
  });
  window.addEventListener("pointermove", (event) => {
    const [before, now] = [pointers.get(event.pointerId), local(event)];
    isDrag ||= Boolean(before) && distance(now, pressedAt) > (SLIP[event.pointerType] ?? SLIP.mouse);
    if (!before || !isDrag) return;
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    pointers.set(event.pointerId, now);
    if (other) act((view) => view.zoom(distance(now, other) / (distance(before, other) || 1), other));
    else act((view) => view.drag(now[0] - before[0], now[1] - before[1]));
  });
  for (const name of ["pointerup", "pointercancel"]) window.addEventListener(name, (event) => pointers.delete(event.pointerId));

  const wheel = (event) => {
    event.preventDefault();
    const [dx, dy] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? LINE : 1));
    if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) return act((view) => view.drag(-(dx || dy), 0));
    // A pinch on a touchpad comes as small steps with Ctrl, and a notch of a wheel as a large one.
    const factor = Math.exp(-dy * (event.ctrlKey ? 0.01 : 0.002));
    act((view) => view.zoom(Math.min(Math.max(factor, 1 / LARGEST_ZOOM_STEP), LARGEST_ZOOM_STEP), local(event)));
  };
  svg.addEventListener("wheel", wheel, { passive: false });

  // The first of two clicks may have opened the panel and moved the tree, so the second undoes it.
  const secondClick = (event) => {
    const first = firstClick;
    firstClick = null;
    if (event.detail !== 2 || !first) return;
    event.stopPropagation();
    event.preventDefault();
    act((view) => {
      view.restore(first.before);
      view.toggle(first.node);
    });
    svg.focus();
  };
  window.addEventListener("click", secondClick, { capture: true });
  svg.addEventListener("click", (event) => {
    if (isDrag) return;
    const group = event.target.closest(".node");
    act((view) => {
      if (!group) return Object.assign(view, { showsPanel: false });
      const node = Number(group.dataset.node);
      firstClick = { node, before: view.snapshot() };
      return event.target.closest(".fold") ? view.toggle(node) : view.select(node);
    });
    svg.focus();
  });
}
