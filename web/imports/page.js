// What app/src/web asks of the page, which passes itself in as `Module.host`. Colours are 0xRRGGBBAA.

mergeInto(LibraryManager.library, {
  $instepColour: function (/** @type {number} */ code) {
    return '#' + (code >>> 0).toString(16).padStart(8, '0');
  },

  /**
   * Hands the page its calls, and leaves `main` without unwinding it, so that its variables live on.
   * @type {Import}
   */
  instep_page_begin: function (page) {
    const stack = stackSave();
    const copy = (/** @type {Uint8Array} */ bytes) => {
      const address = Module['_malloc'](bytes.length + 1);
      if (!address) {
        throw new Error('the page is out of memory');
      }
      HEAPU8.set(bytes, address);
      HEAPU8[address + bytes.length] = 0;
      return address;
    };
    Module['calls'] = {
      request: (json, file) => {
        stackRestore(stack);
        const text = copy(new TextEncoder().encode(json));
        const bytes = copy(file);
        const answer = UTF8ToString(Module['_instep_page_request'](page, text, bytes, file.length));
        Module['_free'](bytes);
        Module['_free'](text);
        return answer;
      },
      update: () => {
        stackRestore(stack);
        Module['_instep_page_update'](page);
      },
      draw: (width, height) => {
        stackRestore(stack);
        Module['_instep_page_draw'](page, width, height);
      },
    };
    // Emscripten's word for a `main` that lives on.
    throw 'unwind';
  },

  /** @type {Import} */
  instep_page_event: function (json) {
    Module['host'].onEvent(JSON.parse(UTF8ToString(json)));
  },

  /** @type {Import} */
  instep_page_file: function (kind, bytes, size) {
    Module['host'].onFile(UTF8ToString(kind), HEAPU8.slice(bytes, bytes + size));
  },

  /** @type {Import} */
  instep_page_controls: function (values) {
    HEAPF64.set(Module['host'].controls(), values / 8);
  },

  instep_canvas_gradient__deps: ['$instepColour'],
  /** @type {Import} */
  instep_canvas_gradient: function (top, bottom) {
    const context = Module['host'].context();
    const { width, height } = context.canvas;
    const gradient = context.createLinearGradient(0, 0, 0, height);
    gradient.addColorStop(0, instepColour(top));
    gradient.addColorStop(1, instepColour(bottom));
    context.save();
    context.resetTransform();
    context.fillStyle = gradient;
    context.fillRect(0, 0, width, height);
    context.restore();
  },

  /** @type {Import} */
  instep_canvas_line_to: function (x, y) {
    Module['host'].context().lineTo(x, y);
  },

  /** @type {Import} */
  instep_canvas_arc: function (x, y, radius, from, to, anticlockwise) {
    Module['host'].context().arc(x, y, radius, from, to, anticlockwise !== 0);
  },

  instep_canvas_close_path: function () {
    Module['host'].context().closePath();
  },

  instep_canvas_paint__deps: ['$instepColour'],
  /** @type {Import} Fills and strokes the path, and empties it. */
  instep_canvas_paint: function (fill, stroke, width) {
    const context = Module['host'].context();
    if (fill & 255) {
      context.fillStyle = instepColour(fill);
      context.fill();
    }
    if (stroke & 255 && width > 0) {
      context.strokeStyle = instepColour(stroke);
      context.lineWidth = width;
      context.stroke();
    }
    context.beginPath();
  },

  /** @type {Import} It also sets the font of the next text. */
  instep_canvas_measure: function (text, size, bold, monospace) {
    const context = Module['host'].context();
    context.font = (bold ? 'bold ' : '') + size + 'px ' + (monospace ? 'monospace' : 'sans-serif');
    return context.measureText(UTF8ToString(text)).width;
  },

  instep_canvas_text__deps: ['$instepColour'],
  /** @type {Import} */
  instep_canvas_text: function (text, x, y, colour) {
    const context = Module['host'].context();
    context.fillStyle = instepColour(colour);
    context.fillText(UTF8ToString(text), x, y);
  },
});
