// Headless Chromium, and the page as its user works it.

import { accessSync, constants } from 'node:fs';
import { mkdtemp, readFile, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, delimiter, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import puppeteer from 'puppeteer-core';

/** Bounds each wait, in ms. None of them measures anything. */
export const patience = Number(process.env.INSTEP_PATIENCE ?? 120) * 1000;

/** @param {string[]} names */
export function findProgram(names) {
  for (const folder of [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']) {
    for (const name of names) {
      try {
        accessSync(join(folder, name), constants.X_OK);
        return join(folder, name);
      } catch {
        continue;
      }
    }
  }
  throw new Error(`${names[0]} is not on the PATH`);
}

/** @param {string[]} [flags] */
export function launch(flags = []) {
  return puppeteer.launch({
    executablePath: process.env.CHROMIUM ?? findProgram(['chromium', 'chromium-browser', 'google-chrome']),
    pipe: true,
    timeout: patience,
    // Hidden tabs must be slowed down as a user's are.
    ignoreDefaultArgs: ['--disable-background-timer-throttling', '--disable-backgrounding-occluded-windows',
      '--disable-renderer-backgrounding'],
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update',
      '--disable-sync', '--no-first-run', '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ...process.getuid?.() === 0 ? ['--no-sandbox'] : [], ...flags],
  });
}

/**
 * Polls until there is a result.
 * @template T
 * @param {string} what
 * @param {() => T | Promise<T>} look
 * @returns {Promise<NonNullable<T>>}
 */
export async function until(what, look, limit = patience) {
  for (const deadline = Date.now() + limit; Date.now() < deadline; await sleep(50)) {
    const found = await look();
    if (found) {
      return found;
    }
  }
  throw new Error(`gave up waiting for ${what}`);
}

export class Tab {
  /** @type {any[]} The page's `instep` events. */
  events = [];
  /** @type {unknown[]} Exceptions that the page did not catch. */
  crashes = [];
  /** @type {(event: any) => void} */
  onEvent = () => {};

  /** @param {import('puppeteer-core').Page} page */
  constructor(page) {
    this.page = page;
  }

  /**
   * Opens a page in a window of its own, where it stays visible.
   * @param {import('puppeteer-core').Browser} browser
   * @param {string} url
   * @param {import('puppeteer-core').Viewport} [viewport] By default it is small, which is cheap to draw.
   */
  static async open(browser, url, viewport = { width: 640, height: 640 }) {
    const tab = new Tab(await (await browser.createBrowserContext()).newPage());
    const { page } = tab;
    page.setDefaultTimeout(patience);
    page.on('pageerror', (error) => tab.crashes.push(error));
    await page.setViewport(viewport);
    await page.exposeFunction('report', (/** @type {object} */ event) => {
      tab.events.push(event);
      tab.onEvent(event);
    });
    await page.evaluateOnNewDocument('addEventListener("instep", (event) => report(event.detail))');
    await page.goto(url);
    await page.waitForSelector('body[data-ready]');
    return tab;
  }

  /** @param {string} id */
  async click(id) {
    await (await this.page.waitForSelector(`#${id}`, { visible: true }))?.click();
  }

  /** @param {string} id @param {string} text */
  async type(id, text) {
    await this.page.click(`#${id}`, { count: 3 });
    await this.page.keyboard.press('Backspace');
    await this.page.keyboard.type(text);
  }

  /**
   * Waits until an element is shown, and gives its text.
   * @param {string} id
   */
  async text(id) {
    const shown = await this.page.waitForSelector(`#${id}`, { visible: true });
    return await shown?.evaluate((element) => element.textContent) ?? '';
  }

  /**
   * Waits for an event. A failure of the match ends the wait.
   * @param {string} kind
   * @param {(event: any) => boolean} [matches]
   */
  event(kind, matches = () => true, limit = patience) {
    return until(`the page's "${kind}" event`, () => {
      const found = this.events.find((event) => event.event === kind && matches(event));
      const failure = this.events.find((event) => event.failed || event.event === 'refused');
      if (!found && (failure || this.crashes.length > 0)) {
        throw new Error(`the page failed: ${failure?.text ?? this.crashes[0]}`);
      }
      return found;
    }, limit);
  }

  tick() {
    return this.page.evaluate(() => Number(document.body.dataset.tick));
  }

  /** @param {number} count */
  async playOn(count) {
    const goal = await this.tick() + count;
    await until(`tick ${goal}`, async () => await this.tick() >= goal);
  }

  /** Downloads the recording, and gives its bytes. */
  async recording() {
    const folder = await mkdtemp(join(tmpdir(), 'instep-download-'));
    try {
      const session = await this.page.browser().target().createCDPSession();
      await session.send('Browser.setDownloadBehavior',
        { behavior: 'allow', downloadPath: folder, browserContextId: this.page.browserContext().id });
      await this.click('save');
      const name = await until('the download', async () => (await readdir(folder)).find((n) => n.endsWith('.isr')));
      return await readFile(join(folder, name));
    } finally {
      await rm(folder, { recursive: true });
    }
  }

  /**
   * Drops a file on the page, and gives the verdict.
   * @param {string} path
   */
  async drop(path) {
    this.events.length = 0;
    const session = await this.page.createCDPSession();
    for (const type of /** @type {const} */ (['dragEnter', 'dragOver', 'drop'])) {
      await session.send('Input.dispatchDragEvent',
        { type, x: 20, y: 200, data: { items: [], files: [resolve(path)], dragOperationsMask: 1 } });
    }
    return until('the verdict', () => this.events.find((e) => e.event === 'verified' && e.path === basename(path)));
  }

  close() {
    return this.page.browserContext().close();
  }
}
