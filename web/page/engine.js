// Loads the game's WebAssembly, and calls it. app/src/web/page.cpp is the other side.

import loadGame from './game.js';
import loadSodium from './libsodium.js';

/** The largest replay that the page opens. */
export const maxReplayBytes = 256 * 2 ** 20;

/** A request that the engine turned down. It goes on working. */
export class Refusal extends Error {}

export class Engine {
  #calls;

  /** @param {EngineCalls} calls */
  constructor(calls) {
    this.#calls = calls;
  }

  /** @param {EngineHost} [host] Without one it can only verify. */
  static async load(host) {
    /** @type {string[]} */
    const printed = [];
    const game = await loadGame({
      host,
      sodium: host && await loadSodium({}),
      printErr: (/** @type {string} */ line) => {
        printed[0] = line;
        console.error(line);
      },
    });
    if (!game.calls) {
      throw new Error(printed[0] ?? 'the program ended without calling run_cli');
    }
    return new Engine(game.calls);
  }

  /**
   * @param {string} action
   * @param {Record<string, string>} [values]
   * @param {Uint8Array} [file]
   * @returns {any}
   */
  request(action, values = {}, file = new Uint8Array()) {
    const answer = JSON.parse(this.#calls.request(JSON.stringify({ ...values, action }), file));
    if (answer.error !== undefined) {
      throw new Refusal(answer.error);
    }
    return answer;
  }

  update() {
    this.#calls.update();
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    // The engine draws on a screen of this height.
    const screenHeight = 720;
    const { width, height } = context.canvas;
    context.setTransform(height / screenHeight, 0, 0, height / screenHeight, 0, 0);
    context.lineCap = 'round';
    context.lineJoin = 'round';
    this.#calls.draw(width, height);
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : `the game failed (${String(error)})`;
}
