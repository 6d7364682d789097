// Drawing the map: a dot for each key, and as many names as fit.

const HUES = [212, 26, 140, 330, 268, 182, 48, 0, 88, 238, 298, 24];
const CELL = 6; // pixels, in the grid that records where names stand
const FEW = 50; // marked keys, which leave room for the names of others

// A label's colour, at a lightness that the theme sets.
function colourOf(label, lightness) {
  if (label < 0) return "#8b929e";
  return `hsl(${HUES[label] ?? label * 137.5} ${label % 22 < 11 ? 72 : 32}% ${lightness})`;
}

function cellAt(x, y) {
  return Math.floor(y / CELL) * 4096 + Math.floor(x / CELL);
}

function cellsOf({ left, right, top, bottom }, margin) {
  const cells = [];
  for (let y = top - margin; y <= bottom + margin; y += CELL) {
    for (let x = left - margin; x < right + margin + CELL; x += CELL) cells.push(cellAt(x, y));
  }
  return cells;
}

class MapView {
  marked = []; // rows that stand out and are named first, while the others fade
  chosen = []; // those of them that the user asked about
  links = []; // [from, to] rows, joined by lines
  hovered = -1;
  visible = [];
  names = new Map(); // the box of each row's name, where it is drawn

  constructor(canvas, space, onPick) {
    Object.assign(this, { canvas, space, onPick, pen: canvas.getContext("2d") });
    this.camera = new Camera(canvas, space, this);
    this.byLabel = [[], ...space.labels.map(() => [])]; // the first has the rows with none
    for (const row of space.rows) this.byLabel[space.labelOf[row] + 1].push(row);
    canvas.onfocus = canvas.onblur = () => this.redraw();
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  // The row whose name is under a pixel, or else whose dot is nearest within reach; or -1.
  rowAt(x, y, reach = 12) {
    for (const [row, box] of this.names) {
      if (x >= box.left && x <= box.right && y >= box.top && y <= box.bottom) return row;
    }
    let found = -1;
    for (const row of this.visible) {
      const distance = Math.hypot(this.xs[row] - x, this.ys[row] - y);
      if (distance < reach) [found, reach] = [row, distance];
    }
    return found;
  }

  hover(row) {
    const { keys, labels, labelOf } = this.space;
    if (row !== this.hovered) this.redraw();
    this.hovered = row;
    this.canvas.style.cursor = row < 0 ? "" : "pointer";
    this.canvas.title = [keys[row], labels[labelOf[row]]].filter(Boolean).join("\n");
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.camera.glide?.();
      if (this.camera.glide) this.redraw();
      this.draw();
    });
  }

  draw() {
    const { canvas, space, camera: { scale, view } } = this, style = getComputedStyle(canvas);
    const width = (this.width = canvas.clientWidth), height = canvas.clientHeight;
    canvas.width = Math.round(width * devicePixelRatio); // which also clears it
    canvas.height = Math.round(height * devicePixelRatio);
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    const xs = (this.xs = Float32Array.from(space.xs, (x) => (x - view.x) * scale + width / 2));
    const ys = (this.ys = Float32Array.from(space.ys, (y) => (y - view.y) * scale + height / 2));
    this.inView = (row) => xs[row] >= 0 && xs[row] < width && ys[row] >= 0 && ys[row] < height;
    this.visible = space.rows.filter(this.inView);
    this.theme = (name) => style.getPropertyValue(`--${name}`);
    this.drawDots();
    this.drawNames(style.fontFamily);
  }

  drawDots() {
    const { pen, xs, ys, camera } = this, marked = new Set(this.marked);
    const radius = clamp(0.65 * Math.sqrt(camera.gap), 1, 4);
    const circle = (row, size, finish) => {
      // A speck may as well be square, which is much quicker to draw.
      if (size < 1.8) return pen.fillRect(xs[row] - size, ys[row] - size, 1.8 * size, 1.8 * size);
      pen.beginPath();
      pen.arc(xs[row], ys[row], size, 0, 2 * Math.PI);
      pen[finish]();
    };
    const dots = (isDrawn, size, alpha) => this.byLabel.forEach((rows, at) => {
      const own = at || alpha === 1 ? size : radius; // keys without a label stay behind
      pen.globalAlpha = at ? alpha : alpha / 2;
      pen.fillStyle = colourOf(at - 1, this.theme("dots"));
      for (const row of rows) if (this.inView(row) && isDrawn(row)) circle(row, own, "fill");
    });
    const labelled = xs.length - this.byLabel[0].length;
    const sizeAmong = (count) => (count > 500 ? radius : Math.max(radius + 1, 3));
    dots(() => true, sizeAmong(labelled), marked.size ? 0.25 : labelled > 500 ? 0.65 : 0.9);
    Object.assign(pen, { globalAlpha: 0.45, strokeStyle: this.theme("accent") }).beginPath();
    for (const [from, to] of this.links) {
      pen.moveTo(xs[from], ys[from]);
      pen.lineTo(xs[to], ys[to]);
    }
    pen.stroke();
    dots((row) => marked.has(row), sizeAmong(marked.size), 1);
    Object.assign(pen, { globalAlpha: 1, lineWidth: 2, strokeStyle: this.theme("ink") });
    for (const row of [this.hovered, ...this.chosen]) if (row >= 0) circle(row, 7, "stroke");
    const [x, y] = camera.centre;
    if (this.canvas.matches(":focus-visible")) pen.strokeRect(x - 9, y - 9, 18, 18);
  }

  // Keys with labels get the room first, and then earlier ones, which are usually commoner.
  drawNames(family) {
    const { pen, marked } = this, taken = new Set();
    const hasLabel = (row) => this.space.labelOf[row] >= 0;
    const visible = [...this.visible.filter(hasLabel), ...this.visible.filter((r) => !hasLabel(r))];
    const write = (rows, font, colour, padding) => {
      Object.assign(pen, { font: `${font} ${family}`, fillStyle: this.theme(colour) });
      for (const row of rows.filter(this.inView)) {
        const isCrowded = padding > 2 && taken.has(cellAt(this.xs[row], this.ys[row]));
        if (!isCrowded && !this.names.has(row)) this.drawName(row, padding, taken);
      }
    };
    Object.assign(pen, { strokeStyle: this.theme("paper"), lineWidth: 3, lineJoin: "round" });
    this.names.clear();
    write(this.chosen, "700 16px", "ink", 0);
    for (const row of marked.slice(0, FEW)) taken.add(cellAt(this.xs[row], this.ys[row]));
    write(marked, "600 13px", "ink", marked.length > FEW ? 6 : 0);
    if (!marked.length) write(visible, "12px", "ink", visible.length > 1000 ? 12 : 2);
    else if (marked.length <= FEW) write(visible, "12px", "faint", visible.length > 300 ? 18 : 6);
  }

  // On the first side of its dot where no cell is `taken`.
  drawName(row, padding, taken) {
    const letters = [...this.space.keys[row].slice(0, 80)];
    const text = letters.length > 30 ? `${letters.slice(0, 29).join("")}\u2026` : letters.join("");
    const { width } = this.pen.measureText(text), gap = this.chosen.includes(row) ? 11 : 6;
    const sides = [[gap, 0], [-gap - width, 0], [-width / 2, -gap - 7], [-width / 2, gap + 7]];
    for (const [dx, dy] of padding > 6 ? sides.slice(0, 1) : sides) {
      const left = this.xs[row] + dx, middle = this.ys[row] + dy;
      const box = { left, right: left + width, top: middle - 6, bottom: middle + 6 };
      if (left < 0 || box.right > this.width || cellsOf(box, 0).some((c) => taken.has(c))) continue;
      for (const cell of cellsOf(box, padding)) taken.add(cell);
      this.pen.strokeText(text, left, middle + 4);
      this.pen.fillText(text, left, middle + 4);
      return this.names.set(row, box);
    }
  }
}
