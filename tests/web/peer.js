// One peer in headless Chromium, for scripts. `./dev web --build` makes the page, as build/web-check/app/instep-page,
// and installs all that this needs.
//
//   node tests/web/peer.js join PAGE_FOLDER ws://127.0.0.1:PORT CODE PASSWORD RECORDING
//
// plays one seat of that room with real keys, for ten minutes at most; the password may be "". It prints each event
// as a line of JSON, as `instep join --json` does, so `finished` has the `tick` and the `hash`. Then it saves the
// page's recording. The page may take over as the host.
//
//   node tests/web/peer.js verify PAGE_FOLDER REPLAY...
//
// drops each file on the page, and prints a line with its `path`, `tick`, `hash`, `complete`, `sound` and `text`.
//
// The exit status is 0 if all went well, 1 if not, and 2 for bad usage. Chromium reaches no address but 127.0.0.1.

import { writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { servePage } from '../../web/server.js';
import { Tab, launch } from './browser.js';

/** @param {Tab} tab @param {string[]} values */
async function play(tab, [code, password, recording]) {
  tab.onEvent = (event) => console.log(JSON.stringify(event));
  await tab.type('password', password);
  await tab.type('room', code);
  await tab.click('join');
  let over = false;
  const finished = tab.event('finished', undefined, 600_000).finally(() => { over = true; });
  const keys = /** @type {const} */ (['ArrowLeft', 'ArrowUp', 'Space', 'ArrowRight', 'Space']);
  const pressing = async () => {
    await tab.event('started', undefined, 600_000);
    for (let i = 0; !over; ++i) {
      await tab.page.keyboard.press(keys[i % keys.length], { delay: 200 });
      await sleep(50);
    }
  };
  await Promise.all([finished, pressing()]);
  await tab.event('closed');
  await writeFile(recording, await tab.recording());
  return true;
}

/** @param {Tab} tab @param {string[]} paths */
async function verify(tab, paths) {
  let sound = true;
  for (const path of paths) {
    const verdict = await tab.drop(path);
    console.log(JSON.stringify({ ...verdict, path }));
    sound &&= verdict.sound;
  }
  return sound;
}

const [command, folder, ...values] = process.argv.slice(2);
if (!(command === 'join' && values.length === 4) && !(command === 'verify' && values.length > 0)) {
  console.error('usage: peer.js join PAGE_FOLDER RELAY_URL CODE PASSWORD RECORDING | verify PAGE_FOLDER REPLAY...');
  process.exit(2);
}
let server;
let browser;
try {
  server = await servePage(folder, command === 'join' ? [values[0]] : []);
  browser = await launch();
  const tab = await Tab.open(browser, server.url);
  process.exitCode = await (command === 'join' ? play(tab, values.slice(1)) : verify(tab, values)) ? 0 : 1;
} catch (error) {
  console.error(`peer.js: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
} finally {
  await browser?.close();
  server?.close();
}
