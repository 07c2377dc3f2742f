// Loads the page's settings, and connects its buttons.

import { messageOf } from './engine.js';
import { Page } from './page.js';
import { element, field, note, say, show, showError } from './view.js';

const page = new Page();

/** What follows the # of the address. It reaches no server. */
function linkValues() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @returns {Promise<{title: string, relays: string[]}>} */
async function loadSettings() {
  const response = await fetch('settings.json');
  const settings = response.ok ? await response.json().catch(() => null) : null;
  if (!Array.isArray(settings?.relays)) {
    throw new Error('settings.json is missing, or is not JSON with a list of "relays"');
  }
  return settings;
}

/** @param {string} id @param {() => void} action */
function onClick(id, action) {
  element(id).addEventListener('click', (event) => {
    event.preventDefault();
    // Space is a key of the game, and must not press the button again.
    element(id).blur();
    action();
  });
}

/** @param {string[]} relays */
function connectMenu(relays) {
  // A path names a relay on the page's own server.
  const urls = relays.map((relay) => relay.startsWith('/') ? location.origin.replace('http', 'ws') + relay : relay);
  const values = () => ({
    relays: urls.join(' '),
    players: field('players').value,
    profile: field('profile').value,
    password: field('password').value,
    room: field('room').value,
    ticks: linkValues().get('ticks') ?? '',
    rollback: linkValues().get('rollback') ?? '',
    seed: String(Math.floor(Math.random() * 2 ** 32)),
  });
  onClick('bots', () => page.play('bots', values()));
  onClick('host', () => page.play('host', values()));
  onClick('join', () => page.play('join', { ...values(), players: '' }));
  onClick('watch', () => page.play('join', { ...values(), players: '', spectate: 'yes' }));
  show('rooms', relays.length > 0);
  show('no-relay', relays.length === 0);

  const followLink = () => {
    const room = linkValues().get('room');
    if (room) {
      field('room').value = room.slice(0, field('room').maxLength);
      element('bots').classList.remove('primary');
      element('join').classList.add('primary');
      element('join').focus();
    }
  };
  followLink();
  addEventListener('hashchange', followLink);
}

async function copyLink() {
  try {
    await navigator.clipboard.writeText(field('link').value);
    note('The link is copied.');
  } catch {
    say('verdict', `Copy this link: ${field('link').value}`);
  }
}

function connectMatch() {
  onClick('start', () => page.request('start'));
  onClick('pause', () => page.request('pause'));
  onClick('save', () => page.request('recording'));
  onClick('save-report', () => page.saveReport());
  onClick('leave', () => page.leave());
  onClick('copy', copyLink);
  element('link').addEventListener('focus', () => field('link').select());

  addEventListener('pagehide', () => page.suspend());
  addEventListener('pageshow', () => page.resume());
  document.addEventListener('freeze', () => page.suspend());
  document.addEventListener('resume', () => page.resume());

  document.body.classList.toggle('touch', matchMedia('(pointer: coarse)').matches);
  addEventListener('touchstart', () => document.body.classList.add('touch'), { once: true });
}

function connectReplays() {
  const open = (/** @type {FileList | null | undefined} */ files) => files?.length && page.openReplay(files[0]);
  onClick('open', () => element('file').click());
  element('file').addEventListener('change', async () => {
    await open(field('file').files);
    field('file').value = '';
  });
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    event.preventDefault();
    open(event.dataTransfer?.files);
  });
  element('seek').addEventListener('input', () => page.request('seek', { tick: field('seek').value }));
}

try {
  const [settings, about] = await Promise.all([loadSettings(), page.load()]);
  document.title = settings.title || about.name;
  say('title', document.title);
  element('help').textContent = about.help;
  show('profile-field', about.reads_profile);
  connectMenu(settings.relays);
  connectMatch();
  connectReplays();
  document.body.dataset.ready = 'true';
} catch (error) {
  showError(`The game did not load: ${messageOf(error)}`);
  document.body.dataset.ready = 'false';
}
show('loading', false);
