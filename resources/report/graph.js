// Paints the picture's visible shapes, and lets the reader pan, zoom and pick a card.
class GraphView {
  static BOX = 0;
  static CURVE = 2;
  static TEXT = 3;
  static DETAIL_ZOOM = 0.3;
  static MARGIN = 32;

  constructor(canvas, onPick) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    this.darkness = matchMedia("(prefers-color-scheme: dark)");
    this.zoom = 1;
    this.centre = { x: report.bounds.x + report.bounds.width / 2, y: canvas.clientHeight / 2 - GraphView.MARGIN };
    this.selected = null;
    this.hits = null;
    this.measureShapes();
    this.listen(onPick);
    this.darkness.addEventListener("change", () => this.update());
    new ResizeObserver(() => this.paint()).observe(canvas);
  }

  // Left, top, right and bottom of each shape.
  measureShapes() {
    this.extents = new Float64Array(report.shapes.length * 4);
    report.shapes.forEach((shape, index) => {
      const [x, y] = [shape[4], shape[5]];
      let extent = [x, y, x, y];
      if (shape[0] === GraphView.BOX) extent = [x, y, x + shape[6], y + shape[7]];
      else if (shape[0] === GraphView.TEXT) extent = [x - 300, y - 16, x + 300, y + 8];
      else {
        for (let at = 6; at < shape.length; at += 2) {
          extent = [Math.min(extent[0], shape[at]), Math.min(extent[1], shape[at + 1]),
                    Math.max(extent[2], shape[at]), Math.max(extent[3], shape[at + 1])];
        }
      }
      this.extents.set(extent, index * 4);
    });
  }

  listen(onPick) {
    const canvas = this.canvas;
    let drag = null;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      drag = { x: event.clientX, y: event.clientY, moved: false };
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!drag) {
        const node = this.cardAt(event)?.node;
        canvas.style.cursor = node ? "pointer" : "";
        canvas.title = node ? node.name : "";
        return;
      }
      const [across, down] = [drag.x - event.clientX, drag.y - event.clientY];
      if (!drag.moved && Math.hypot(across, down) < 4) return;
      drag = { x: event.clientX, y: event.clientY, moved: true };
      this.pan(across, down);
    });
    canvas.addEventListener("pointerup", (event) => {
      const node = drag && !drag.moved && this.cardAt(event)?.node;
      drag = null;
      if (node) onPick(node);
    });
    canvas.addEventListener("pointercancel", () => { drag = null; });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      if (event.shiftKey) this.pan(0, (event.deltaY || event.deltaX) * pixels);
      else this.zoomBy(Math.exp(-event.deltaY * pixels / 600), this.toScene(event));
    }, { passive: false });
    canvas.addEventListener("keydown", (event) => {
      const step = { ArrowUp: [0, -80], ArrowDown: [0, 80], ArrowLeft: [-80, 0], ArrowRight: [80, 0],
                     PageUp: [0, -500], PageDown: [0, 500] }[event.key];
      if (!step) return;
      event.preventDefault();
      this.pan(...step);
    });
  }

  toScene(event) {
    return { x: this.centre.x + (event.offsetX - this.canvas.clientWidth / 2) / this.zoom,
             y: this.centre.y + (event.offsetY - this.canvas.clientHeight / 2) / this.zoom };
  }

  cardAt(event) {
    const { x, y } = this.toScene(event);
    const reach = 2 / this.zoom;
    return report.cards.find((card) => x >= card.x - reach && x <= card.x + card.width + reach &&
                                       y >= card.y - reach && y <= card.y + card.height + reach);
  }

  view() {
    const [across, down] = [this.canvas.clientWidth / this.zoom / 2, this.canvas.clientHeight / this.zoom / 2];
    return { left: this.centre.x - across, right: this.centre.x + across, top: this.centre.y - down, bottom: this.centre.y + down };
  }

  fittingZoom() {
    const { width, height } = report.bounds;
    return Math.min(1, Math.max(this.canvas.clientWidth - 2 * GraphView.MARGIN, 1) / width,
                    Math.max(this.canvas.clientHeight - 2 * GraphView.MARGIN, 1) / height);
  }

  moveTo(x, y, zoom = this.zoom) {
    const bounds = report.bounds;
    this.zoom = zoom;
    this.centre = { x: Math.min(Math.max(x, bounds.x), bounds.x + bounds.width),
                    y: Math.min(Math.max(y, bounds.y), bounds.y + bounds.height) };
    this.update();
  }

  pan(across, down) { this.moveTo(this.centre.x + across / this.zoom, this.centre.y + down / this.zoom); }

  zoomBy(factor, about = this.centre) {
    const zoom = Math.min(Math.max(this.zoom * factor, this.fittingZoom() / 2), 4);
    const kept = this.zoom / zoom;
    this.moveTo(about.x + (this.centre.x - about.x) * kept, about.y + (this.centre.y - about.y) * kept, zoom);
  }

  fit() {
    const { x, y, width, height } = report.bounds;
    this.moveTo(x + width / 2, y + height / 2, this.fittingZoom());
  }

  // Rings the card, and centres it unless it can be read where it is.
  select(card) {
    this.selected = card;
    const view = this.view();
    const inView = card.x >= view.left && card.x + card.width <= view.right && card.y >= view.top && card.y + card.height <= view.bottom;
    if (inView && this.zoom >= 0.5) this.update();
    else {
      // No empty ground above the graph.
      const zoom = Math.max(this.zoom, 1);
      const highest = report.bounds.y + (this.canvas.clientHeight / 2 - GraphView.MARGIN) / zoom;
      this.moveTo(card.x + card.width / 2, Math.max(card.y + card.height / 2, highest), zoom);
    }
  }

  // Dims all but these cards; null dims none.
  setHits(cards) {
    this.hits = cards;
    this.update();
  }

  update() {
    this.frame ??= requestAnimationFrame(() => { this.frame = null; this.paint(); });
  }

  paint() {
    const { canvas, context } = this;
    const view = this.view();
    const style = getComputedStyle(canvas);
    const named = Object.fromEntries(["canvas", "text", "lit", ...Object.keys(STATUS_MARKS)].map(
      (name) => [name, style.getPropertyValue(`--${name}`)]));
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const scale = this.zoom * devicePixelRatio;
    context.setTransform(scale, 0, 0, scale, Math.round(-view.left * scale) + 0.5, Math.round(-view.top * scale) + 0.5);
    const visible = report.cards.filter((card) => card.y <= view.bottom && card.y + card.height >= view.top &&
                                                  card.x <= view.right && card.x + card.width >= view.left);
    if (this.zoom < GraphView.DETAIL_ZOOM) this.paintBlocks(visible, named);
    else this.paintDetail(view, visible, named);
    if (!this.selected) return;
    const { x, y, width, height } = this.selected;
    const gap = Math.max(4, 4 / this.zoom);
    context.beginPath();
    context.roundRect(x - gap, y - gap, width + 2 * gap, height + 2 * gap, 9);
    context.setLineDash([]);
    Object.assign(context, { strokeStyle: named.text, lineWidth: gap / 2 }).stroke();
  }

  paintDetail(view, cards, named) {
    const { context, extents } = this;
    const theme = this.darkness.matches ? 1 : 0;
    for (let index = 0, at = 0; index < report.shapes.length; ++index, at += 4) {
      if (extents[at + 3] < view.top || extents[at + 1] > view.bottom || extents[at + 2] < view.left || extents[at] > view.right) continue;
      const shape = report.shapes[index];
      if (shape[0] === GraphView.TEXT) this.paintText(shape, theme);
      else this.paintOutline(shape, theme);
    }
    if (!this.hits) return;
    Object.assign(context, { fillStyle: named.canvas, globalAlpha: 0.7 });
    for (const card of cards) {
      if (!this.hits.has(card)) context.fillRect(card.x - 1, card.y - 1, card.width + 2, card.height + 2);
    }
    context.globalAlpha = 1;
  }

  paintText([, colour, text, size, x, y, face, align], theme) {
    const family = face === 2 ? '"DejaVu Sans Mono", monospace' : '"DejaVu Sans", system-ui, sans-serif';
    Object.assign(this.context, {
      font: `${face === 1 ? "bold " : ""}${size}px ${family}`,
      textAlign: ["left", "center", "right"][align],
      fillStyle: report.colours[colour][theme],
    }).fillText(report.text(text), x, y);
  }

  // A negative width means dashes.
  paintOutline([kind, fill, stroke, width, x, y, ...rest], theme) {
    const context = this.context;
    context.beginPath();
    if (kind === GraphView.BOX) context.roundRect(x, y, ...rest);
    else context.moveTo(x, y);
    for (let at = 0; kind !== GraphView.BOX && at < rest.length; at += kind === GraphView.CURVE ? 6 : 2) {
      if (kind === GraphView.CURVE) context.bezierCurveTo(...rest.slice(at, at + 6));
      else context.lineTo(rest[at], rest[at + 1]);
    }
    if (fill >= 0) Object.assign(context, { fillStyle: report.colours[fill][theme] }).fill();
    if (stroke < 0) return;
    context.setLineDash(width < 0 ? [4, 2] : []);
    Object.assign(context, { strokeStyle: report.colours[stroke][theme], lineWidth: Math.abs(width) }).stroke();
  }

  // From afar a card is a block, and problems keep their marks at a size that can be seen.
  paintBlocks(cards, named) {
    const context = this.context;
    const pixel = 1 / this.zoom;
    for (const card of cards) {
      const hit = this.hits?.has(card);
      Object.assign(context, { fillStyle: hit ? named.lit : named[card.status], globalAlpha: hit ? 1 : 0.4 });
      context.fillRect(card.x, card.y, Math.max(card.width, 2 * pixel), Math.max(card.height, pixel));
    }
    context.globalAlpha = 1;
    for (const status of Object.keys(STATUS_MARKS).slice(1)) {
      const mark = new Path2D(STATUS_MARKS[status]);
      const cells = new Set();
      context.fillStyle = named[status];
      for (const card of cards) {
        if (card.status !== status || this.hits?.has(card) === false) continue;
        const cell = `${Math.round(card.x / pixel / 10)} ${Math.round(card.y / pixel / 10)}`;
        if (cells.has(cell)) continue;
        cells.add(cell);
        context.save();
        context.transform(pixel, 0, 0, pixel, card.x + card.width / 2 - 5 * pixel, card.y + card.height / 2 - 5 * pixel);
        context.fill(mark, "evenodd");
        context.restore();
      }
    }
  }
}
