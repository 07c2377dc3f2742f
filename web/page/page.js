// What the page does: it starts matches and replays, and keeps them running.

import { Controls } from './controls.js';
import { Engine, Refusal, maxReplayBytes, messageOf } from './engine.js';
import { download, element, field, fitCanvas, note, say, show, showError, showStatus } from './view.js';

// Packets are read only in an update, so a longer sleep would add to every round trip.
const updateMilliseconds = 4;
const statusMilliseconds = 100;
const admittedPhases = ['lobby', 'loading', 'playing'];

/**
 * Tells scripts on the page, as `instep` events on `window`.
 * @param {object} detail
 */
function publish(detail) {
  dispatchEvent(new CustomEvent('instep', { detail }));
}

/**
 * Where the tab keeps its ticket to a room, so that it gets its seat back after a reload.
 * @param {string} code As it is shown or typed.
 * @param {string} [ticket] Replaces the one that is kept.
 */
function keptTicket(code, ticket) {
  const key = `instep ticket ${code.toUpperCase().replace(/[\s-]/g, '')}`;
  try {
    if (ticket) {
      sessionStorage.setItem(key, ticket);
    }
    return sessionStorage.getItem(key) ?? '';
  } catch {
    // The browser forbids storage.
    return '';
  }
}

export class Page {
  #canvas = /** @type {HTMLCanvasElement} */ (element('canvas'));
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext('2d', { alpha: false }));
  #controls = new Controls(this.#canvas, element('stick'), element('pads'));
  #clock = new Worker(new URL('clock.js', import.meta.url));
  /** @type {Engine | undefined} None before it has loaded, and after it has failed. */
  #engine;
  /** @type {Worker | undefined} */
  #verifier;

  #status = /** @type {Status} */ ({ phase: 'menu' });
  #statusAt = 0;
  #ticking = false;
  /** The match has finished, or the user is leaving it. */
  #expectsEnd = false;
  #name = '';
  #room = '';
  /** @type {Record<string, string>} What the match was begun with. */
  #values = {};
  /** @type {Record<string, string> | undefined} How to get back into the match that a frozen tab has left. */
  #wayBack;
  /** @type {Uint8Array<ArrayBuffer> | undefined} */
  #report;

  /** @returns {Promise<{name: string, help: string, reads_profile: boolean}>} */
  async load() {
    this.#engine = await Engine.load({
      context: () => this.#context,
      controls: () => this.#controls.take(),
      onEvent: (event) => this.#onEvent(event),
      onFile: (kind, bytes) => this.#onFile(kind, bytes),
    });
    const about = this.#engine.request('about');
    this.#name = about.name.replace(/\/.*/, '').replace(/[^\p{L}\p{N}]+/gu, '-');
    this.#clock.onmessage = () => this.#tick();
    this.request('status');
    this.#frame();
    return about;
  }

  /**
   * Asks the engine, and shows its status or its refusal. Returns whether it agreed.
   * @param {string} action
   * @param {Record<string, string>} [values]
   * @param {Uint8Array} [file]
   */
  request(action, values, file) {
    return this.#attempt((engine) => {
      this.#status = engine.request(action, values, file);
      this.#statusAt = performance.now();
      this.#controls.active = this.#status.phase === 'playing';
      showStatus(this.#status, this.#room);
    });
  }

  /** @param {'bots' | 'host' | 'join'} action @param {Record<string, string>} values */
  play(action, values) {
    this.#reset();
    this.#values = values;
    const ticket = action === 'join' && !values.spectate ? keptTicket(values.room) : '';
    if (!this.request(action, { ticket, ...values })) {
      this.request('status');
    } else if (!this.#ticking) {
      this.#tick();
    }
  }

  /** Leaves a match in good order, or else goes back to the menu. */
  leave() {
    if (admittedPhases.includes(this.#status.phase)) {
      this.#expectsEnd = true;
      this.request('leave');
    } else {
      this.#reset();
      this.request('clear');
    }
  }

  /** Before the tab closes or freezes. The others would otherwise wait for its timeout. */
  suspend() {
    this.request('status');
    const { phase, peers, ticket, is_host: isHost } = this.#status;
    if (!admittedPhases.includes(phase) || peers < 2) {
      return;
    }
    this.#wayBack = { ...this.#values, room: this.#room, ticket };
    keptTicket(this.#room, ticket);
    this.#expectsEnd = true;
    // A host hands the match on. A guest just hangs up, so its seat is held for its ticket.
    if (isHost) {
      this.request('leave');
      this.#attempt((engine) => engine.update());
    }
    this.request('clear');
  }

  resume() {
    if (this.#wayBack) {
      this.play('join', this.#wayBack);
    }
  }

  /** @param {File} file */
  async openReplay(file) {
    if (!['menu', 'replay', 'closed'].includes(this.#status.phase)) {
      note('Leave the match before you open a replay.');
      return;
    }
    let bytes;
    try {
      if (file.size > maxReplayBytes) {
        throw new Error(`it has ${file.size} bytes; the page opens at most ${maxReplayBytes / 2 ** 20} MiB`);
      }
      bytes = new Uint8Array(await file.arrayBuffer());
    } catch (error) {
      showError(`${file.name}: ${messageOf(error)}`);
    }
    if (!bytes || !this.request('replay', { name: file.name }, bytes)) {
      publish({ event: 'verified', path: file.name, sound: false, text: element('error').textContent });
      return;
    }
    this.#reset();
    this.#verify(file.name, bytes);
  }

  saveReport() {
    if (this.#report) {
      download(`${this.#name}.isd`, this.#report);
    }
  }

  /** @param {string} name @param {Uint8Array} bytes */
  #verify(name, bytes) {
    say('verdict', `Verifying ${name}…`);
    const finish = (/** @type {{sound: boolean, text: string}} */ result) => {
      this.#verifier?.terminate();
      say('verdict', `${name}: ${result.text.trim()}`);
      element('verdict').dataset.sound = String(result.sound);
      publish({ event: 'verified', path: name, ...result });
    };
    this.#verifier = new Worker(new URL('verifier.js', import.meta.url), { type: 'module' });
    this.#verifier.onmessage = (event) => finish(event.data);
    this.#verifier.onerror = () => finish({ sound: false, text: 'the verifier did not start' });
    this.#verifier.postMessage({ name, bytes }, [bytes.buffer]);
  }

  #reset() {
    this.#verifier?.terminate();
    this.#controls.release();
    this.#room = '';
    this.#expectsEnd = false;
    this.#wayBack = undefined;
    this.#report = undefined;
    show('save-report', false);
    say('error', '');
    say('verdict', '');
    delete element('verdict').dataset.sound;
    element('notes').replaceChildren();
    document.body.classList.remove('seated');
  }

  /** @param {(engine: Engine) => void} work */
  #attempt(work) {
    try {
      if (this.#engine) {
        work(this.#engine);
        return true;
      }
    } catch (error) {
      if (error instanceof Refusal) {
        showError(error.message);
        publish({ event: 'refused', text: error.message });
      } else {
        // Its memory can no longer be trusted.
        this.#engine = undefined;
        console.error(error);
        showError(`The game has stopped: ${messageOf(error)}. Reload the page to start again.`);
        publish({ event: 'refused', text: messageOf(error) });
      }
    }
    return false;
  }

  #update() {
    this.#attempt((engine) => engine.update());
    if (performance.now() - this.#statusAt >= statusMilliseconds) {
      this.request('status');
    }
    // With nothing played, there is nothing to stay for.
    if (this.#status.phase === 'closed' && this.#status.recorded_bytes === 0) {
      this.#room = '';
      this.request('clear');
    }
  }

  #tick() {
    this.#update();
    this.#ticking = this.#engine !== undefined && !['menu', 'replay', 'closed'].includes(this.#status.phase);
    if (this.#ticking) {
      this.#clock.postMessage(updateMilliseconds);
    }
  }

  #frame() {
    this.#update();
    fitCanvas(this.#canvas);
    if (this.#attempt((engine) => engine.draw(this.#context))) {
      requestAnimationFrame(() => this.#frame());
    }
  }

  /**
   * The engine is in the middle of an update, so this must not call it.
   * @param {MatchEvent} event
   */
  #onEvent(event) {
    this.#statusAt = 0;
    if (event.event === 'room') {
      this.#room = event.code;
      field('link').value = new URL(`#room=${event.code}`, location.href).href;
    } else if (event.event === 'started') {
      document.body.classList.toggle('seated', event.player !== null);
    } else if (event.event === 'finished') {
      this.#expectsEnd = true;
      say('verdict', `The match ended on tick ${event.tick}, with hash ${event.hash}.`);
    } else if (event.event === 'closed') {
      if (event.failed || !this.#expectsEnd) {
        showError(event.text);
      }
    } else if (event.event === 'warning' || event.event === 'desync') {
      showError(event.text);
    } else if (event.tick !== 1 && event.event !== 'admitted' && event.event !== 'route') {
      note(event.text);
    }
    queueMicrotask(() => publish(event));
  }

  /** @param {string} kind @param {Uint8Array<ArrayBuffer>} bytes */
  #onFile(kind, bytes) {
    if (kind === 'recording') {
      download(`${this.#name}.isr`, bytes);
    } else {
      this.#report = bytes;
      show('save-report', true);
    }
  }
}
