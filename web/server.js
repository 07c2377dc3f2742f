// A web server and a relay on 127.0.0.1, for trying a page and for its tests.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile, readdir } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { createInterface } from 'node:readline';

const types = new Map([
  ['.html', 'text/html; charset=utf-8'],
  ['.css', 'text/css'],
  ['.js', 'text/javascript'],
  ['.json', 'application/json'],
  ['.wasm', 'application/wasm'],
]);

/**
 * Serves the files of a built page, with these relays in place of its own.
 * @param {string} folder
 * @param {string[]} relays
 * @param {number} [port] 0 picks a free one.
 */
export async function servePage(folder, relays, port = 0) {
  const settings = JSON.parse(await readFile(join(folder, 'settings.json'), 'utf8'));
  const server = createServer(async (request, response) => {
    const name = request.url?.replace(/\?.*/, '').slice(1) || 'index.html';
    try {
      if (!(await readdir(folder)).includes(name)) {
        throw new Error('no such file');
      }
      const body = name === 'settings.json'
        ? JSON.stringify({ ...settings, relays }) : await readFile(join(folder, name));
      response.writeHead(200, { 'Content-Type': types.get(extname(name)) ?? 'application/octet-stream' }).end(body);
    } catch {
      response.writeHead(404).end('Not found');
    }
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const address = /** @type {import('node:net').AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${address.port}/`,
    close: () => {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** A program made with `run_cli`, and the JSON events that it has printed. */
export class Program {
  /** @type {any[]} */
  events = [];
  errors = '';
  #over = false;

  /** @param {string} path @param {string[]} flags @param {string} [folder] */
  constructor(path, flags, folder) {
    this.child = spawn(path, [...flags, '--json'], { cwd: folder, stdio: ['ignore', 'pipe', 'pipe'] });
    createInterface(this.child.stdout).on('line', (line) => this.events.push(JSON.parse(line)));
    this.child.stderr.on('data', (text) => { this.errors += text; });
    this.child.on('error', (error) => { this.errors += error.message; });
    /** @type {Promise<number | null>} */
    this.status = new Promise((resolve) => this.child.on('close', (code) => {
      this.#over = true;
      resolve(code);
    }));
  }

  /**
   * Waits for the first event of a kind, for two minutes at most.
   * @param {string} kind
   * @param {(event: any) => boolean} [matches]
   */
  async event(kind, matches = () => true) {
    for (const deadline = Date.now() + 120_000; ; await new Promise((resolve) => setTimeout(resolve, 20))) {
      const found = this.events.find((event) => event.event === kind && matches(event));
      if (found) {
        return found;
      }
      if (this.#over || Date.now() > deadline) {
        throw new Error(`${this.child.spawnargs.join(' ')} gave no "${kind}" event. ${this.errors}`);
      }
    }
  }

  async stop() {
    this.child.kill();
    return this.status;
  }
}

/** @param {string} path @param {string[]} [flags] */
export async function startRelay(path, flags = []) {
  const program = new Program(path, ['relay', '--bind', '127.0.0.1', '--port', '0', '--websocket-port', '0', ...flags]);
  const { port } = await program.event('websocket');
  return { program, port, url: `ws://127.0.0.1:${port}`, udp: `127.0.0.1:${(await program.event('listening')).port}` };
}
