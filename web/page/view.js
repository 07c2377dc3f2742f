// The page around the picture. All text goes in through `textContent` or `value`, so none becomes markup.

const maxNotes = 4;
const noteMilliseconds = 5000;

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement} */ (element(id));
}

/** @param {string} id @param {boolean} visible */
export function show(id, visible) {
  element(id).hidden = !visible;
}

/**
 * Sets an element's text, and hides it if there is none.
 * @param {string} id @param {string} text
 */
export function say(id, text) {
  if (element(id).textContent !== text) {
    element(id).textContent = text;
  }
  show(id, text !== '');
}

/** @param {string} message The engine's begin in lower case. */
export function showError(message) {
  say('error', message.replace(/^\p{Ll}+ /u, (word) => word[0].toUpperCase() + word.slice(1)));
}

/** @param {string} text */
export function note(text) {
  const item = document.createElement('li');
  item.textContent = text;
  const list = element('notes');
  list.append(item);
  if (list.children.length > maxNotes) {
    list.firstElementChild?.remove();
  }
  setTimeout(() => item.remove(), noteMilliseconds);
}

/** @param {string} name @param {Uint8Array<ArrayBuffer>} bytes */
export function download(name, bytes) {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {Status} status @param {string} room */
function figures(status, room) {
  if (status.phase === 'replay') {
    return `tick ${status.tick} of ${status.last_tick}`;
  }
  if (status.phase !== 'playing' || !room) {
    return '';
  }
  return `${room} · ping ${Math.round(status.round_trip_ms)} ms · delay ${status.input_delay}` +
    ` · rollbacks ${status.rollbacks}${status.desyncs ? ` · desyncs ${status.desyncs}` : ''}`;
}

/** @param {Status} status @param {string} room The code, or nothing outside a room. */
export function showStatus(status, room) {
  const { phase } = status;
  const waiting = { connecting: 'Connecting…', loading: 'Loading…',
    lobby: `Waiting for players: ${status.players} of ${status.seats}` }[phase];
  document.body.dataset.phase = phase;
  document.body.dataset.tick = String(status.tick ?? 0);
  show('menu', phase === 'menu');
  show('lobby', waiting !== undefined);
  say('waiting', waiting ?? '');
  show('invitation', room !== '');
  say('code', room);
  show('start', phase === 'lobby' && status.is_host);
  say('stall', waiting === undefined ? status.stall ?? '' : '');
  element('figures').textContent = figures(status, room);

  show('copy', room !== '' && phase !== 'closed');
  const mayPause = phase === 'replay' || (phase === 'playing' && status.is_host);
  say('pause', !mayPause ? '' : status.paused ? 'Play' : 'Pause');
  show('save', status.recorded_bytes > 0);
  say('leave', phase === 'menu' ? '' : phase === 'closed' || phase === 'replay' ? 'Menu' : 'Leave');
  show('help', phase !== 'replay');
  show('seek', phase === 'replay');
  if (phase === 'replay') {
    Object.assign(field('seek'), { min: status.first_tick, max: status.last_tick, value: status.tick });
  }
}

/** @param {HTMLCanvasElement} canvas */
export function fitCanvas(canvas) {
  // Beyond this, more pixels cost time and show nothing.
  const density = Math.min(devicePixelRatio, 2);
  const width = Math.max(1, Math.round(canvas.clientWidth * density));
  const height = Math.max(1, Math.round(canvas.clientHeight * density));
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
  }
}
