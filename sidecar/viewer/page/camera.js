// Panning and zooming a scene inside its viewport.

export const READABLE = 0.72;
const [FURTHEST, CLOSEST] = [0.08, 2];
const MARGIN = 28;
const CAPTION = 44;
const TAP_SLACK = 6;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  /** The size of what is in the scene. */
  extent = { width: 1, height: 1 };
  /** Whether the user has panned or zoomed since the view was chosen for them. */
  steered = false;
  /** The last event of each finger or button that is down. */
  #pointers = new Map();

  constructor(viewport, scene) {
    Object.assign(this, { viewport, scene });
    viewport.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    viewport.addEventListener("pointerdown", (event) => {
      if (event.isPrimary) this.#pointers.clear();
      if (event.button === 0) this.#pointers.set(event.pointerId, event);
    });
    viewport.addEventListener("pointermove", (event) => this.#drag(event));
    for (const ending of ["pointerup", "pointercancel"])
      addEventListener(ending, (event) => this.#pointers.delete(event.pointerId));
  }

  /** The part of the viewport that is clear of margins and the caption. */
  get frame() {
    const { clientWidth, clientHeight } = this.viewport;
    const top = MARGIN + CAPTION;
    return {
      left: MARGIN,
      top,
      width: Math.max(clientWidth - 2 * MARGIN, 1),
      height: Math.max(clientHeight - top - MARGIN, 1),
    };
  }

  /** The scale at which something of this size fits the frame. */
  scaleFor({ width, height }) {
    return Math.min(this.frame.width / width, this.frame.height / height, 1);
  }

  /** Show all of the scene. Given a box, stay close enough to read, and centre on that box as far as is needed. */
  fit(box) {
    const { frame, extent } = this;
    this.scale = Math.max(this.scaleFor(extent), box ? READABLE : FURTHEST);
    const offset = (room, size, centre) =>
      size * this.scale <= room
        ? (room - size * this.scale) / 2
        : clamp(room / 2 - centre * this.scale, room - size * this.scale, 0);
    this.#move(
      frame.left + offset(frame.width, extent.width, box?.x ?? 0),
      frame.top + offset(frame.height, extent.height, box?.y ?? 0),
    );
    this.steered = !box;
  }

  /** Pan just far enough to bring a box into the frame. */
  reveal(box) {
    const { frame, scale } = this;
    const keep = (at, start, room, centre, size) =>
      clamp(at, start - (centre - size / 2) * scale, start + room - (centre + size / 2) * scale);
    this.#move(
      keep(this.x, frame.left, frame.width, box.x, box.width),
      keep(this.y, frame.top, frame.height, box.y, box.height),
    );
  }

  /** Keep a box where it is on screen while the layout moves it. */
  follow(before, after) {
    this.#move(this.x + (before.x - after.x) * this.scale, this.y + (before.y - after.y) * this.scale);
  }

  zoom(factor, x = this.viewport.clientWidth / 2, y = this.viewport.clientHeight / 2) {
    const change = clamp(this.scale * factor, FURTHEST, CLOSEST) / this.scale;
    this.scale *= change;
    this.steered = true;
    this.#move(x - (x - this.x) * change, y - (y - this.y) * change);
  }

  /** One pointer pans, and two pinch. A drag may start on a card: capturing the pointer keeps it from being a click. */
  #drag(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before) return;
    const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (!this.viewport.hasPointerCapture(event.pointerId) && gap(before, event) < TAP_SLACK) return;
    this.viewport.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find((one) => one !== event);
    const share = other ? 0.5 : 1;
    this.#move(this.x + share * (event.clientX - before.clientX), this.y + share * (event.clientY - before.clientY));
    if (!other || !gap(before, other)) return;
    const { left, top } = this.viewport.getBoundingClientRect();
    const [x, y] = [(event.clientX + other.clientX) / 2 - left, (event.clientY + other.clientY) / 2 - top];
    this.zoom(gap(event, other) / gap(before, other), x, y);
  }

  #wheel(event) {
    event.preventDefault();
    const { left, top } = this.viewport.getBoundingClientRect();
    const pinching = event.ctrlKey || event.metaKey;
    if (pinching) this.zoom(Math.exp(-clamp(event.deltaY, -25, 25) / 100), event.clientX - left, event.clientY - top);
    else this.#move(this.x - event.deltaX, this.y - event.deltaY);
  }

  #move(x, y) {
    this.steered ||= Math.hypot(x - this.x, y - this.y) > 1;
    Object.assign(this, { x, y });
    this.scene.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${this.scale})`;
    this.viewport.style.backgroundPosition = `${x}px ${y}px`;
  }
}
