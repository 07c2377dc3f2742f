// Serves a built page and a relay on 127.0.0.1, until it is interrupted.
// usage: node serve.js PAGE_FOLDER PROGRAM [PORT]

import { servePage, startRelay } from './server.js';

const [folder, program, port = '0', ...rest] = process.argv.slice(2);
if (!program || rest.length > 0 || !/^\d{1,5}$/.test(port) || Number(port) > 65535) {
  console.error('usage: node serve.js PAGE_FOLDER PROGRAM [PORT], with a port from 0 to 65535');
  process.exit(2);
}

let relay;
try {
  relay = await startRelay(program);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, relay.program.stop.bind(relay.program));
  }
  const server = await servePage(folder, [relay.url], Number(port));
  console.log(`The page is at ${server.url}`);
  console.log(`To join one of its rooms from a terminal: ${program} join CODE --relay ${relay.udp}`);
  console.log('Ctrl-C stops both.');
  process.exitCode = await relay.program.status ?? 1;
  server.close();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  await relay?.program.stop();
  process.exitCode = 1;
}
