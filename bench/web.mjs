// Measures a page's download, and its time for a replay's ticks beside the native program's.
// usage: node bench/web.mjs PAGE_FOLDER PROGRAM REPLAY...

import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Tab, launch } from '../tests/web/browser.js';
import { servePage } from '../web/server.js';

const rounds = 7;
const [folder, program, ...replays] = process.argv.slice(2);
if (replays.length === 0) {
  console.error('usage: node bench/web.mjs PAGE_FOLDER PROGRAM REPLAY...');
  process.exit(2);
}

const files = readdirSync(folder).map((name) => readFileSync(join(folder, name)));
const kilobytes = (/** @type {Buffer[]} */ all) => Math.round(all.reduce((sum, file) => sum + file.length, 0) / 1000);
console.log(`download: ${kilobytes(files)} kB, or ${kilobytes(files.map((file) => gzipSync(file)))} kB with gzip`);

/**
 * Processor time, in ms.
 * @param {string[]} paths
 */
function timeNative(paths) {
  const script = 'set -e; TIMEFORMAT="%U %S"; { time "$@" >/dev/null; } 2>&1';
  const times = execFileSync('bash', ['-c', script, 'bash', program, 'verify', ...paths], { encoding: 'utf8' });
  return times.split(' ').reduce((sum, seconds) => sum + 1000 * Number(seconds.replace(',', '.')), 0);
}

/**
 * Processor time of the page's thread, in ms.
 * @param {import('puppeteer-core').CDPSession} session
 */
async function timePage(session) {
  const read = async () => {
    const { metrics } = await session.send('Performance.getMetrics');
    return 1000 * (metrics.find((metric) => metric.name === 'ThreadTime')?.value ?? NaN);
  };
  const start = await read();
  const expression = 'engine.request("verify", {}, bytes)';
  const { exceptionDetails } = await session.send('Runtime.evaluate', { expression });
  if (exceptionDetails) {
    throw new Error(exceptionDetails.exception?.description);
  }
  return await read() - start;
}

const server = await servePage(folder, []);
const browser = await launch();
try {
  const { page } = await Tab.open(browser, server.url);
  const session = await page.createCDPSession();
  await session.send('Performance.enable');
  // The page's own drawing would be timed too.
  await page.evaluate('requestAnimationFrame = () => 0');
  await page.evaluate('import("./engine.js").then(async ({ Engine }) => { window.engine = await Engine.load(); })');
  for (const path of replays) {
    const encoded = readFileSync(path, 'base64');
    await page.evaluate(`window.bytes = Uint8Array.from(atob('${encoded}'), (c) => c.charCodeAt(0)); 0`);
    // The least of several rounds leaves out the browser's first, unoptimised compilation.
    const least = { once: Infinity, thrice: Infinity, page: Infinity };
    for (let round = 0; round < rounds; ++round) {
      least.once = Math.min(least.once, timeNative([path]));
      least.thrice = Math.min(least.thrice, timeNative([path, path, path]));
      least.page = Math.min(least.page, await timePage(session));
    }
    // The difference leaves out the start of the process.
    const native = (least.thrice - least.once) / 2;
    console.log(`${path}: page ${least.page.toFixed(1)} ms, native ${native.toFixed(1)} ms, ` +
      `ratio ${(least.page / native).toFixed(2)}`);
  }
} finally {
  await browser.close();
  server.close();
}
