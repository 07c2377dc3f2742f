// The relay's WebSocket port, from a bare client.

import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { test } from 'node:test';
import WebSocket from 'ws';
import { patience, until } from './browser.js';
import { botVia, relayFor, run } from './fixture.js';

/** @typedef {import('./fixture.js').Test} Test */

const bounded = { timeout: patience };

/**
 * Resolves to null if the relay refuses.
 * @param {Test} t @param {string} url @param {WebSocket.ClientOptions} [options]
 * @returns {Promise<WebSocket | null>}
 */
function tryOpen(t, url, options) {
  const socket = new WebSocket(url, options);
  t.after(() => socket.terminate());
  return new Promise((resolve) => socket.on('open', () => resolve(socket)).on('error', () => resolve(null)));
}

/** @param {Test} t @param {string} url @param {WebSocket.ClientOptions} [options] */
async function open(t, url, options) {
  return await tryOpen(t, url, options) ?? assert.fail('the relay refused the connection');
}

/** @param {string} list */
function forwardedFor(list) {
  return { headers: { 'X-Forwarded-For': list } };
}

/**
 * The first datagram that a native peer sends to its relay.
 * @param {Test} t
 * @returns {Promise<Buffer>}
 */
async function capturePing(t) {
  const socket = createSocket('udp4');
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  const peer = run(t, ['join', 'K7M-X3A-9FD', ...botVia({ udp: `127.0.0.1:${socket.address().port}` })]);
  const [ping] = await once(socket, 'message');
  peer.child.kill('SIGKILL');
  await peer.status;
  socket.close();
  return ping;
}

/** @param {WebSocket} socket @param {Buffer} ping */
async function assertAnswers(socket, ping) {
  socket.send(ping);
  const [pong] = await once(socket, 'message');
  const headerBytes = 14;
  assert.deepEqual(pong.subarray(0, headerBytes + 1), Buffer.from([...ping.subarray(0, headerBytes), 2]));
}

/**
 * The bytes from a TCP port that wait in its clients' receive buffers, which Linux may let grow to megabytes.
 * @param {number} port
 */
function unreadFrom(port) {
  const secondHalf = (/** @type {string} */ pair) => parseInt(pair.split(':')[1], 16);
  return readFileSync('/proc/net/tcp', 'utf8').trim().split('\n').slice(1)
    .map((row) => row.trim().split(/ +/))
    .reduce((sum, [, , remote, , queues]) => sum + (secondHalf(remote) === port ? secondHalf(queues) : 0), 0);
}

test('a relay opens no WebSocket port unasked, and names what is wrong with its flags', bounded, async (t) => {
  const local = ['relay', '--bind', '127.0.0.1', '--port', '0'];
  const plain = run(t, local);
  await plain.event('listening');
  await plain.stop();
  assert.deepEqual(plain.events.map((event) => event.event), ['listening', 'stats', 'stopped']);

  const { port } = await relayFor(t);
  for (const [flags, status, message] of /** @type {const} */ ([
    [['--websocket-port', String(port)], 3, /cannot listen for WebSockets/],
    [['--websocket-port', '0', '--websocket-proxy', 'nginx'], 2, /--websocket-proxy nginx: .*numeric/],
    [['--websocket-bind', '127.0.0.1'], 2, /requires --websocket-port/],
  ])) {
    const refused = run(t, [...local, ...flags]);
    assert.equal(await refused.status, status);
    assert.match(refused.errors, message);
  }
});

test('a message is a datagram, even in pieces, and any other closes the connection', bounded, async (t) => {
  const [{ url, port }, ping] = await Promise.all([relayFor(t), capturePing(t)]);
  const socket = await open(t, url);
  socket.send(Buffer.alloc(1472));
  await assertAnswers(socket, ping);
  socket.send(ping.subarray(0, 5), { fin: false });
  socket.send(ping.subarray(5));
  await once(socket, 'message');

  for (const message of ['text', Buffer.alloc(1473)]) {
    const bad = await open(t, url);
    bad.send(message);
    const [code, reason] = await once(bad, 'close');
    assert.equal(code, 1008);
    assert.match(String(reason), /binary, of at most 1472 bytes/);
  }
  assert.match(await (await fetch(`http://127.0.0.1:${port}/`)).text(), /takes only WebSockets/);
});

test('connections are limited per address and in all, whatever a client claims', bounded, async (t) => {
  const { url } = await relayFor(t, ['--max-members-per-address', '2', '--max-members', '3']);
  const first = await open(t, url);
  await open(t, url);
  assert.equal(await tryOpen(t, url, forwardedFor('192.0.2.1')), null);
  await open(t, url, { localAddress: '127.0.0.2' });
  assert.equal(await tryOpen(t, url, { localAddress: '127.0.0.3' }), null);
  first.close();
  await until('a free place', () => tryOpen(t, url));
});

test('behind a proxy the limit counts the address, or the /64, that the proxy saw', bounded, async (t) => {
  const { url } = await relayFor(t, ['--max-members-per-address', '1', '--websocket-proxy', '127.0.0.1']);
  await open(t, url, forwardedFor('192.0.2.1'));
  await open(t, url, forwardedFor('192.0.2.1, 192.0.2.2'));
  await open(t, url, forwardedFor('2001:db8::1'));
  for (const list of ['192.0.2.9, 192.0.2.1', '2001:db8::2', 'nobody']) {
    assert.equal(await tryOpen(t, url, forwardedFor(list)), null, list);
  }
  assert.equal(await tryOpen(t, url), null);
  await open(t, url, { localAddress: '127.0.0.2', ...forwardedFor('192.0.2.3') });
  assert.equal(await tryOpen(t, url, { localAddress: '127.0.0.2', ...forwardedFor('192.0.2.4') }), null);
});

test('what a client does not read is dropped, and others are served meanwhile', bounded, async (t) => {
  const [{ url, port, program }, ping] = await Promise.all([relayFor(t, ['--stats', '0.1']), capturePing(t)]);
  const slow = await open(t, url);
  slow.pause();
  // An answer is as long as its ping, and its frame has a header.
  const answerBytes = ping.length + 2;
  const pingsPerRound = 50_000;
  let unread = 0;
  for (let rounds = 0; rounds * pingsPerRound * answerBytes - unread < 2 ** 21;) {
    for (let i = 0; i < pingsPerRound; ++i) {
      slow.send(ping);
    }
    slow.send(Buffer.from('the end'));
    ++rounds;
    await program.event('stats', (stats) => stats.packets_invalid === rounds);
    unread = unreadFrom(port);
  }
  await assertAnswers(await open(t, url), ping);

  // The answer to a ping with another nonce comes behind all that was kept.
  const marked = Buffer.from(ping);
  marked[6] ^= 1;
  let kept = 0;
  let drained = false;
  slow.on('message', (/** @type {Buffer} */ pong) => {
    drained ||= pong[6] === marked[6];
    kept += drained ? 0 : 1;
  });
  slow.resume();
  await until('the last answer', () => {
    slow.send(marked);
    return drained;
  });
  // The relay may hold 64 KiB and its system 128, and Node reads up to 128 before it pauses.
  const held = kept * answerBytes - unread;
  assert.ok(held > 0 && held <= 320 * 1024, `${held} bytes of answers were held`);
});

test('a silent connection is closed, before its request and after', bounded, async (t) => {
  const { url, port } = await relayFor(t);
  const bare = connect(port, '127.0.0.1').on('error', () => {}).resume();
  const quiet = await open(t, url);
  await once(bare, 'close');
  assert.equal(quiet.readyState, WebSocket.OPEN);
  await once(quiet, 'close');
});
