// A worker that verifies one replay, which may take too long for the page itself.

import { Engine, messageOf } from './engine.js';

self.onmessage = async (event) => {
  try {
    const engine = await Engine.load();
    self.postMessage(engine.request('verify', { name: event.data.name }, event.data.bytes));
  } catch (error) {
    self.postMessage({ sound: false, text: messageOf(error) });
  }
};
