// Which part of the map is in view, and how the pointer, the wheel and the keyboard change that.

const MOST_ZOOM = 2000, MARGIN = 40;
const WIDEST_GAP = 140; // a glide zooms no further
const MOVES = {
  ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40],
  "+": [0, 0, 1.5], "=": [0, 0, 1.5], "-": [0, 0, 1 / 1.5],
};
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

class Camera {
  // `map` is told to redraw, and where the user points and picks.
  constructor(canvas, space, map) {
    Object.assign(this, { canvas, space, map });
    this.whole = this.bounds(space.rows);
    this.view = { x: this.whole.x, y: this.whole.y, zoom: 1 };
    this.followPointers();
    this.followKeys();
  }

  bounds(rows) {
    const xs = rows.map((row) => this.space.xs[row]), ys = rows.map((row) => this.space.ys[row]);
    const left = Math.min(...xs), width = Math.max(...xs) - left;
    const top = Math.min(...ys), height = Math.max(...ys) - top;
    return { x: left + width / 2, y: top + height / 2, width, height };
  }

  // Pixels to a unit of the map, when this box fills the canvas.
  scaleFor({ width, height }) {
    const fit = (pixels, units) => Math.max(pixels - 2 * MARGIN, 1) / (units || 1);
    return Math.min(fit(this.canvas.clientWidth, width), fit(this.canvas.clientHeight, height));
  }

  get scale() { return this.scaleFor(this.whole) * this.view.zoom; }
  // The pixels between dots, were they evenly spread.
  get gap() { return (this.scale * 32767) / Math.sqrt(this.space.keys.length); }
  get centre() { return [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]; }

  // Glide to where these rows fill the middle of the view, or to the whole map.
  show(rows) {
    const box = rows ? this.bounds(rows) : this.whole, from = this.view, start = performance.now();
    const closest = Math.max(1, (WIDEST_GAP * this.view.zoom) / this.gap);
    const zoom = clamp((0.7 * this.scaleFor(box)) / this.scaleFor(this.whole), 1, closest);
    const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 450;
    this.glide = () => {
      const time = Math.min((performance.now() - start + 1) / duration, 1);
      const mix = (a, b) => a + (b - a) * time * time * (3 - 2 * time);
      const x = mix(from.x, box.x), y = mix(from.y, box.y);
      this.view = { x, y, zoom: 1 / mix(1 / from.zoom, 1 / zoom) };
      if (time === 1) this.glide = null;
    };
    this.map.redraw();
  }

  // Pan by pixels, and zoom about a pixel.
  move(dx, dy, factor = 1, [x, y] = this.centre) {
    const { view, scale, centre } = this, zoom = clamp(view.zoom * factor, 0.5, MOST_ZOOM);
    const shift = 1 - view.zoom / zoom;
    this.view = {
      x: clamp(view.x + ((x - centre[0]) * shift - dx) / scale, 0, this.whole.width),
      y: clamp(view.y + ((y - centre[1]) * shift - dy) / scale, 0, this.whole.height),
      zoom,
    };
    this.glide = null;
    this.map.redraw();
  }

  followPointers() {
    const { canvas, map } = this, down = new Map();
    let travelled = 0;
    canvas.onpointerdown = ({ pointerId, offsetX: x, offsetY: y }) => {
      canvas.setPointerCapture(pointerId);
      travelled = down.size ? Infinity : 0;
      down.set(pointerId, [x, y]);
    };
    canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
      if (!down.has(pointerId)) return map.hover(map.rowAt(x, y));
      const [lastX, lastY] = down.get(pointerId), dx = x - lastX, dy = y - lastY;
      const other = [...down].find(([id]) => id !== pointerId)?.[1]; // the second finger
      const apart = (x, y) => Math.hypot(x - other[0], y - other[1]) || 1;
      down.set(pointerId, [x, y]);
      travelled += Math.hypot(dx, dy);
      if (other) this.move(0, 0, apart(x, y) / apart(lastX, lastY), other);
      else this.move(dx, dy);
    };
    canvas.onpointerup = ({ pointerId, button, offsetX: x, offsetY: y }) => {
      if (down.delete(pointerId) && !button && travelled < 5) map.onPick(map.rowAt(x, y));
    };
    canvas.onpointercancel = canvas.oncontextmenu = () => down.clear();
    canvas.onpointerleave = () => map.hover(-1);
    canvas.onwheel = (event) => {
      if (window !== top && !document.hasFocus() && !event.ctrlKey) return; // the notebook scrolls
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 4 : 1);
      this.move(0, 0, Math.exp(-pixels / 350), [event.offsetX, event.offsetY]);
    };
  }

  followKeys() {
    this.canvas.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key in MOVES) this.move(...MOVES[event.key]);
      else if (event.key === "0") this.show();
      else if (event.key === "Enter") this.map.onPick(this.map.rowAt(...this.centre, Infinity));
      else return;
      event.preventDefault();
    };
  }
}
