// Pages and native peers in one room.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { servePage } from '../../web/server.js';
import { Tab, findProgram, launch, until } from './browser.js';
import { answerTo, botVia, pageFolder, relayFor, run, scratch, scratchFile } from './fixture.js';

/** @typedef {import('./fixture.js').Test} Test */

// The certificate of the test's nginx is its own.
const browser = await launch(['--ignore-certificate-errors']);
after(() => browser.close());

/** @param {Test} t @param {string} url */
async function open(t, url) {
  const tab = await Tab.open(browser, url);
  t.after(async () => {
    await tab.close();
    assert.deepEqual(tab.crashes, []);
  });
  return tab;
}

/** @param {Test} t @param {string} relay */
async function pageFor(t, relay) {
  const server = await servePage(pageFolder, [relay]);
  t.after(server.close);
  return server.url;
}

/** @param {Test} t @param {{udp: string}} relay @param {string[]} [flags] */
async function nativeHost(t, relay, flags = []) {
  const host = run(t, ['host', '--port', '0', ...botVia(relay), '--stats', '0.1', ...flags]);
  return { host, code: (await host.event('room')).code };
}

/** @param {import('../../web/server.js').Program} peer */
function tickOf(peer) {
  return Math.max(0, ...peer.events.map((event) => event.tick ?? 0));
}

/** @param {import('../../web/server.js').Program} peer @param {number} count */
async function playOn(peer, count) {
  const goal = tickOf(peer) + count;
  await peer.event('stats', (stats) => stats.tick >= goal);
}

test('a page hosts a page, a native player and a spectator, and a native peer takes over', async (t) => {
  const relay = await relayFor(t);
  const password = 'pä 🔑';
  const host = await open(t, await pageFor(t, relay.url));
  await host.type('players', '3');
  await host.type('password', password);
  await host.click('host');
  const code = await host.text('code');
  const link = await host.page.$eval('input#link', (input) => input.value);
  assert.ok(link.endsWith(`#room=${code}`));

  const native = run(t, ['join', code, ...botVia(relay), '--password', password, '--stats', '0.1']);
  await native.event('admitted');
  const guest = await open(t, link);
  await guest.click('join');
  assert.match(await guest.text('error'), /password/);
  guest.events.length = 0;
  await guest.type('password', password);
  await guest.page.keyboard.press('Enter');
  await guest.event('started');
  await guest.page.keyboard.press('ArrowRight', { delay: 200 });

  const spectator = await open(t, link);
  await spectator.type('password', password);
  await spectator.click('watch');
  assert.equal((await spectator.event('started')).player, null);

  await host.click('leave');
  assert.equal((await guest.event('migrated')).player, 1);
  await spectator.event('migrated');
  await guest.playOn(30);
  await guest.click('leave');
  await guest.event('closed');
  await spectator.playOn(10);
  assert.ok(![native, guest, spectator].some((peer) => peer.events.some((event) => event.event === 'desync')));
  const verdict = await answerTo(t, ['verify', scratchFile('guest.isr', await guest.recording())]);
  assert.ok(verdict.tick > 30 && !verdict.mismatch && !verdict.damage, JSON.stringify(verdict));
});

test('in lockstep the others play on while a tab is hidden, frozen or reloaded, and it catches up', async (t) => {
  const relay = await relayFor(t);
  // With this timeout, a tab that held up the match would do so until the test fails.
  const { host, code } = await nativeHost(t, relay, ['--timeout', '300']);
  const tab = await open(t, `${await pageFor(t, relay.url)}#room=${code}`);
  await tab.click('join');
  await tab.event('started');

  // A hidden page's own timers are slowed to as little as one a minute. Here they never come.
  await tab.page.evaluate('window.timers = [setTimeout, setInterval]; setTimeout = setInterval = () => 0');
  const other = await tab.page.browserContext().newPage();
  await other.bringToFront();
  await until('the tab to hide', () => tab.page.evaluate(() => document.hidden));
  await playOn(host, 120);
  assert.ok(!host.events.some((event) => event.event === 'left'));
  await tab.page.evaluate('[setTimeout, setInterval] = timers');

  const session = await tab.page.createCDPSession();
  await session.send('Page.setWebLifecycleState', { state: 'frozen' });
  assert.equal((await host.event('left')).reason, 'dropped');
  await playOn(host, 60);
  const frozenUntil = tickOf(host);
  await session.send('Page.setWebLifecycleState', { state: 'active' });
  await tab.page.bringToFront();
  assert.equal((await host.event('joined', (event) => event.tick > frozenUntil)).player, 1);
  await tab.playOn(10);
  assert.ok(await tab.tick() > frozenUntil);

  // The room is full, so only the ticket gets a reloaded page in.
  await tab.page.reload();
  tab.events.length = 0;
  await tab.click('join');
  assert.equal((await tab.event('started')).player, 1);
});

test('a guest gets the last seat though its password takes seconds to stretch', async (t) => {
  const relay = await relayFor(t);
  const { code } = await nativeHost(t, relay, ['--password', 'x']);
  const tab = await open(t, `${await pageFor(t, relay.url)}#room=${code}`);
  // A slow phone, on a slow line: the stretching and a round trip together outlast a guest's patience.
  await tab.page.setRequestInterception(true);
  tab.page.on('request', (request) => request.url().endsWith('/libsodium.js') ? request.respond({
    contentType: 'text/javascript',
    body: `import load from './libsodium.js?real';
      const send = WebSocket.prototype.send;
      WebSocket.prototype.send = function (bytes) { setTimeout(() => send.call(this, bytes), 400); };
      export default async () => {
        const sodium = await load({});
        const stretch = sodium._crypto_pwhash;
        sodium._crypto_pwhash = (...values) => {
          const end = performance.now() + 3700;
          const result = stretch(...values);
          while (performance.now() < end);
          return result;
        };
        return sodium;
      };`,
  }) : request.continue());
  await tab.page.reload();
  await tab.page.waitForSelector('body[data-ready]');
  await tab.type('password', 'x');
  await tab.click('join');
  assert.equal((await tab.event('started')).player, 1);
});

test('a guest is told when the host closes the lobby', async (t) => {
  const relay = await relayFor(t);
  const { host, code } = await nativeHost(t, relay, ['--players', '3', '--no-migration']);
  const tab = await open(t, `${await pageFor(t, relay.url)}#room=${code}`);
  await tab.click('join');
  await tab.event('admitted');
  await host.stop();
  assert.match(await tab.text('error'), /host closed/);
});

test('a page gets back into its room on a relay that has restarted', async (t) => {
  const first = await relayFor(t);
  const tab = await open(t, await pageFor(t, first.url));
  await tab.click('host');
  const code = await tab.text('code');
  await first.program.stop();
  const second = run(t, ['relay', '--bind', '127.0.0.1', '--port', '0', '--websocket-port', String(first.port)]);
  assert.equal((await second.event('room_restored')).code, code);
});

test('an unknown room, a bad code, a full address and a refusing server are named', async (t) => {
  const relay = await relayFor(t, ['--max-members-per-address', '1']);
  const tab = await open(t, `${await pageFor(t, relay.url)}#room=<i>x</i>`);
  await tab.click('join');
  assert.match(await tab.text('error'), /<i>x<\/i>/);
  assert.equal(await tab.page.$('i'), null);
  await tab.type('room', 'k7m x3a 9fd');
  await tab.click('join');
  assert.match(await tab.text('error'), /has no room K7M-X3A-9FD/);

  // One limit counts both ports.
  const full = await relayFor(t, ['--max-members-per-address', '1']);
  await nativeHost(t, full);
  const second = await open(t, await pageFor(t, full.url));
  await second.click('host');
  assert.match(await second.text('error'), /limit on members from this address, 1/);

  const webServer = await pageFor(t, relay.url);
  const third = await open(t, await pageFor(t, webServer.replace('http', 'ws')));
  await third.click('host');
  assert.match(await third.text('error'), /could not open a WebSocket/);
});

/**
 * Runs deploy/nginx.conf, with the test's own ports and files. Gives its address.
 * @param {Test} t @param {number} relayPort
 */
async function startNginx(t, relayPort) {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (probe.address());
  await once(probe.close(), 'close');

  execFileSync('openssl', ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-subj',
    '/CN=localhost', '-keyout', 'privkey.pem', '-out', 'fullchain.pem'], { cwd: scratch, stdio: 'ignore' });
  cpSync(pageFolder, join(scratch, 'page'), { recursive: true });
  chmodSync(scratch, 0o755);
  scratchFile('page/settings.json', '{"relays": ["/relay"]}');
  const site = readFileSync(new URL('../../deploy/nginx.conf', import.meta.url), 'utf8')
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replaceAll('/etc/ssl/game.example.org', scratch)
    .replace('/var/www/game', join(scratch, 'page'))
    // Its own address differs from the browser's, so that the test can tell whose the relay takes.
    .replace('127.0.0.1:28749;', `127.0.0.1:${relayPort}; proxy_bind 127.0.0.2;`);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  const config = scratchFile('nginx.conf', `daemon off; master_process off; pid nginx.pid; events {}
    http { include /etc/nginx/mime.types; access_log off; ${temporary.join(' ')}\n${site} }`);
  const nginx = spawn(findProgram(['nginx']), ['-p', scratch, '-c', config, '-e', 'stderr'], { stdio: 'inherit' });
  t.after(() => nginx.kill());
  await until('nginx', () => {
    assert.equal(nginx.exitCode, null);
    try {
      return readFileSync(join(scratch, 'nginx.pid'), 'utf8');
    } catch {
      return '';
    }
  });
  return `https://127.0.0.1:${port}/`;
}

test('through the documented nginx, a page plays a native host to the same hash over wss', async (t) => {
  const relay = await relayFor(t, ['--websocket-proxy', '127.0.0.2']);
  const url = await startNginx(t, relay.port);
  const { host, code } = await nativeHost(t, relay, ['--ticks', '120', '--rollback', '8']);
  const tab = await open(t, `${url}#room=${code}`);
  await tab.click('join');
  await tab.event('started');
  await tab.page.keyboard.press('ArrowLeft', { delay: 200 });
  assert.equal((await tab.event('finished')).hash, (await host.event('finished')).hash);
  assert.match((await relay.program.event('member_joined', (event) => /:\d{1,4}$/.test(event.address))).address,
    /^127\.0\.0\.1:/);
});
