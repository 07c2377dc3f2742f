// What the tests share. Each is run as: node NAME_test.js PAGE_FOLDER PROGRAM

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Program, startRelay } from '../../web/server.js';

/** @typedef {import('node:test').TestContext} Test */

assert.equal(process.argv.length, 4, 'usage: node NAME_test.js PAGE_FOLDER PROGRAM');
export const pageFolder = resolve(process.argv[2]);
const programPath = resolve(process.argv[3]);

export const scratch = mkdtempSync(join(tmpdir(), 'instep-web-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

/** @param {string} name @param {Uint8Array | string} bytes */
export function scratchFile(name, bytes) {
  writeFileSync(join(scratch, name), bytes);
  return join(scratch, name);
}

/**
 * Runs the native program until the test ends, at the latest.
 * @param {Test} t @param {string[]} flags
 */
export function run(t, flags) {
  const program = new Program(programPath, flags, scratch);
  t.after(() => program.stop());
  return program;
}

/**
 * Runs a command to its end, and gives its first line.
 * @param {Test} t @param {string[]} flags
 */
export async function answerTo(t, flags) {
  const program = run(t, flags);
  await program.status;
  assert.ok(program.events.length > 0, program.errors);
  return program.events[0];
}

/** @param {Test} t @param {string[]} [flags] */
export async function relayFor(t, flags) {
  const relay = await startRelay(programPath, flags);
  t.after(() => relay.program.stop());
  return relay;
}

/**
 * The flags of a native bot that sends to nothing but the relay.
 * @param {{udp: string}} relay
 */
export function botVia(relay) {
  return ['--relay', relay.udp, '--relay-only', '--bind', '127.0.0.1', '--bot', '1'];
}
