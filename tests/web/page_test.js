// The page with no relay: controls, bots, recordings and errors.

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { servePage } from '../../web/server.js';
import { Tab, launch, until } from './browser.js';
import { answerTo, pageFolder, scratchFile } from './fixture.js';

/** @typedef {import('./fixture.js').Test} Test */

const server = await servePage(pageFolder, []);
const browser = await launch();
after(async () => {
  await browser.close();
  server.close();
});

/** @param {Test} t @param {string} [link] @param {import('puppeteer-core').Viewport} [viewport] */
async function open(t, link = '', viewport) {
  const tab = await Tab.open(browser, server.url + link, viewport);
  t.after(async () => {
    await tab.close();
    assert.deepEqual(tab.crashes, []);
  });
  return tab;
}

/**
 * Plays a match of one seat, and gives the path of its recording.
 * @param {Tab} tab @param {string} name @param {() => Promise<unknown>} act
 */
async function recordAlone(tab, name, act) {
  tab.events.length = 0;
  await tab.type('players', '1');
  await tab.click('bots');
  await tab.page.waitForSelector('body[data-phase="playing"]');
  await act();
  await tab.playOn(10);
  await tab.click('leave');
  await tab.page.waitForSelector('body[data-phase="closed"]');
  const path = scratchFile(`${name}.isr`, await tab.recording());
  await tab.click('leave');
  return path;
}

test('keys, a gamepad and touch each reach the right field of the input', async (t) => {
  const tab = await open(t, '', { width: 390, height: 700, hasTouch: true, isMobile: true });
  const { page } = tab;
  // The native program names the first input in which a match differs from this one.
  const idle = await recordAlone(tab, 'idle', () => tab.playOn(240));
  /** @param {string} selector @param {number} right */
  const touch = async (selector, right) => {
    const box = await (await page.waitForSelector(selector, { visible: true }))?.boundingBox();
    assert.ok(box);
    await page.touchscreen.touchStart(box.x + box.width * right, box.y + box.height / 2);
    await tab.playOn(2);
    await page.touchscreen.touchEnd();
  };
  // Headless Chromium has no gamepads, so this one is a stand-in.
  const gamepad = (/** @type {string} */ pad) => page.evaluate(`navigator.getGamepads = () => [null, ${pad}]`);
  for (const [name, act, difference] of /** @type {const} */ ([
    ['left', () => page.keyboard.press('ArrowLeft'), /run\b.*-1/],
    ['w', () => page.keyboard.press('KeyW'), /jump/],
    ['space', () => page.keyboard.press('Space'), /kick/],
    ['stick', () => touch('#stick', 0.1), /run\b.*-1/],
    ['pad', () => touch('[data-button="2"]', 0.5), /jump/],
    ['axis', () => gamepad('{ axes: [0.1, -1], buttons: [] }'), /jump/],
    ['button', () => gamepad('{ axes: [0.1, 0], buttons: [{ pressed: true }] }'), /kick/],
  ])) {
    const found = await answerTo(t, ['diff', idle, await recordAlone(tab, name, act)]);
    assert.equal(found.difference, 'inputs', name);
    assert.match(JSON.stringify(found), difference, name);
    await gamepad('null');
  }
});

test('a match against bots is drawn, and its recording verifies natively and when dropped', async (t) => {
  const tab = await open(t, '#ticks=150');
  assert.match(await tab.text('no-relay'), /no rooms/);
  await tab.type('players', '4');
  await tab.click('bots');
  const { hash } = await tab.event('finished');
  const colours = await tab.page.$eval('canvas', (canvas) => new Set(new Uint32Array(
    canvas.getContext('2d')?.getImageData(0, 0, canvas.width, canvas.height).data.buffer ?? new ArrayBuffer(0))).size);
  assert.ok(colours > 500, `the picture has ${colours} colours`);

  await tab.event('closed');
  const bytes = await tab.recording();
  const path = scratchFile('<b>bots.isr', bytes);
  const native = await answerTo(t, ['verify', path]);
  assert.deepEqual([native.tick, native.hash, native.complete], [150, hash, true]);

  const verdict = await tab.drop(path);
  assert.deepEqual([verdict.tick, verdict.hash, verdict.sound], [150, hash, true]);
  assert.match(await tab.text('verdict'), /^<b>bots\.isr: /);
  await until('the end of the replay', async () => await tab.text('pause') === 'Play' && await tab.tick() === 150);
  await tab.page.focus('#seek');
  await tab.page.keyboard.press('Home');
  await until('the first tick', async () => await tab.tick() === 0);

  bytes[bytes.length - 60] ^= 1;
  assert.equal((await tab.drop(scratchFile('damaged.isr', bytes))).sound, false);
  assert.match(await tab.text('verdict'), /damage/);
});

test('errors appear in words, and text stays text', async (t) => {
  const tab = await open(t);
  const markup = '<img src=x onerror=alert(1)>';
  await tab.drop(scratchFile(markup, 'This is no replay, but it is long enough to have a header.'));
  assert.ok((await tab.text('error')).includes(markup));
  assert.equal(await tab.page.$('img'), null);

  await tab.type('players', '9');
  await tab.click('bots');
  assert.match(await tab.text('error'), /Players is "9"; it must be a whole number from 1 to 8/);

  await tab.page.setRequestInterception(true);
  tab.page.on('request', (request) =>
    request.url().endsWith('settings.json') ? request.respond({ body: '{' }) : request.continue());
  await tab.page.reload();
  assert.match(await tab.text('error'), /did not load: settings\.json/);
});
