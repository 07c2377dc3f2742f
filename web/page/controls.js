// The keyboard, gamepads, the mouse and touch, as `instep::Controls`. The keys are those of the window.

/** Left, right, down, up and the four buttons: their keys, and their place on a standard gamepad. */
const bindings = [
  { keys: ['ArrowLeft', 'KeyA'], pad: 14 },
  { keys: ['ArrowRight', 'KeyD'], pad: 15 },
  { keys: ['ArrowDown', 'KeyS'], pad: 13 },
  { keys: ['ArrowUp', 'KeyW'], pad: 12 },
  { keys: ['Space', 'KeyZ'], pad: 0 },
  { keys: ['KeyX', 'KeyJ'], pad: 2 },
  { keys: ['KeyC', 'KeyK'], pad: 1 },
  { keys: ['KeyV', 'KeyL'], pad: 3 },
];
const firstButton = 4;
const pointerBit = 1 << bindings.length;

/**
 * In eighths, beyond a dead zone, so that a trembling stick does not change the input on every tick.
 * @param {number} tilt
 */
function steadied(tilt) {
  return Math.abs(tilt) >= 0.2 ? Math.round(tilt * 8) / 8 : 0;
}

/** @param {number} value */
function clamped(value) {
  return Math.max(-1, Math.min(1, value));
}

export class Controls {
  /** While this is false, keys do what they usually do on a page. */
  active = false;

  /** @type {Map<string, number>} The bit of each key, finger or mouse button that is down. */
  #held = new Map();
  /** What has gone down since the last tick. */
  #tapped = 0;
  #padsHeld = 0;
  #stick = { x: 0, y: 0 };
  #pointer = { x: 0, y: 0 };

  /**
   * @param {HTMLElement} canvas
   * @param {HTMLElement} stick
   * @param {HTMLElement} pads
   */
  constructor(canvas, stick, pads) {
    addEventListener('keydown', (event) => this.#onKeyDown(event));
    addEventListener('keyup', (event) => this.#held.delete(event.code));
    // No key-up comes to a page that has lost the focus.
    addEventListener('blur', () => this.release());
    for (const type of /** @type {const} */ (['pointerup', 'pointercancel'])) {
      addEventListener(type, (event) => {
        this.#held.delete(`pointer ${event.pointerId}`);
        if (event.target instanceof HTMLElement) {
          event.target.classList.remove('down');
        }
      });
    }
    this.#watchCanvas(canvas);
    this.#watchStick(stick);
    pads.addEventListener('pointerdown', (event) => {
      if (event.target instanceof HTMLElement && event.target.dataset.button) {
        event.target.classList.add('down');
        this.#press(`pointer ${event.pointerId}`, 1 << (firstButton + Number(event.target.dataset.button)));
      }
    });
  }

  release() {
    this.#held.clear();
    this.#tapped = 0;
    this.#stick = { x: 0, y: 0 };
  }

  /** For one tick: the stick, the pointer, and the bits of the buttons that are down and that have gone down. */
  take() {
    let { x, y } = this.#stick;
    let padsHeld = 0;
    // A hidden page's gamepads keep their last state.
    for (const pad of document.hidden ? [] : navigator.getGamepads?.() ?? []) {
      if (pad) {
        bindings.forEach((binding, i) => { padsHeld |= pad.buttons[binding.pad]?.pressed ? 1 << i : 0; });
        x += steadied(pad.axes[0]);
        y -= steadied(pad.axes[1]);
      }
    }
    const pressed = this.#tapped | (padsHeld & ~this.#padsHeld);
    this.#tapped = 0;
    this.#padsHeld = padsHeld;
    const down = [...this.#held.values()].reduce((all, bit) => all | bit, pressed | padsHeld);
    const direction = (/** @type {number} */ back) => (down >> (back + 1) & 1) - (down >> back & 1);
    return [clamped(x + direction(0)), clamped(y + direction(2)), this.#pointer.x, this.#pointer.y,
      down >> firstButton, pressed >> firstButton];
  }

  /** @param {string} source @param {number} bit */
  #press(source, bit) {
    this.#held.set(source, bit);
    this.#tapped |= bit;
  }

  /** @param {KeyboardEvent} event */
  #onKeyDown(event) {
    const index = bindings.findIndex((binding) => binding.keys.includes(event.code));
    if (this.active && index >= 0 && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      if (!event.repeat) {
        this.#press(event.code, 1 << index);
      }
    }
  }

  /** @param {HTMLElement} canvas */
  #watchCanvas(canvas) {
    const follow = (/** @type {PointerEvent} */ event) => {
      const scale = 720 / Math.max(canvas.clientHeight, 1);
      this.#pointer = { x: event.offsetX * scale, y: event.offsetY * scale };
    };
    canvas.addEventListener('pointermove', follow);
    canvas.addEventListener('pointerdown', (event) => {
      follow(event);
      if (this.active && event.button === 0) {
        canvas.setPointerCapture(event.pointerId);
        this.#press(`pointer ${event.pointerId}`, pointerBit);
      }
    });
  }

  /** @param {HTMLElement} stick */
  #watchStick(stick) {
    const knob = /** @type {HTMLElement} */ (stick.firstElementChild);
    const reach = 42;
    const move = (/** @type {number} */ right, /** @type {number} */ down) => {
      this.#stick = { x: steadied(right), y: -steadied(down) };
      knob.style.translate = `${right * reach}px ${down * reach}px`;
    };
    const follow = (/** @type {PointerEvent} */ event) => {
      if (stick.hasPointerCapture(event.pointerId)) {
        const box = stick.getBoundingClientRect();
        move(clamped((event.clientX - box.left - box.width / 2) / reach),
          clamped((event.clientY - box.top - box.height / 2) / reach));
      }
    };
    stick.addEventListener('pointerdown', (event) => {
      stick.setPointerCapture(event.pointerId);
      follow(event);
    });
    stick.addEventListener('pointermove', follow);
    stick.addEventListener('lostpointercapture', () => move(0, 0));
  }
}
