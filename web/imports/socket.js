// The WebSockets of net/src/room/browser_socket.cpp. Emscripten copies each function's text into game.js, so they
// share only what is listed here.

mergeInto(LibraryManager.library, {
  $instepSockets: {
    last: 0,
    byNumber: {},
    // Beyond these, datagrams are dropped, as a full UDP buffer would drop them.
    maxWaitingMessages: 4096,
    maxUnsentBytes: 262144,
    retryMilliseconds: 500,
    // A relay answers each heartbeat, so a connection that is silent for this long has died unnoticed.
    silenceMilliseconds: 4000,

    /**
     * Opens a connection if there is none that lives, and the last attempt is not recent.
     * @param {RelayLink} link
     */
    revive: function (link) {
      const now = performance.now();
      if (link.socket && link.waitingSince && now - link.waitingSince > instepSockets.silenceMilliseconds) {
        link.socket.close();
        link.socket = null;
      }
      if (link.socket || now - link.triedAt < instepSockets.retryMilliseconds) {
        return;
      }
      link.triedAt = now;
      link.waitingSince = now;
      try {
        link.socket = new WebSocket(link.url);
      } catch {
        link.failure = 3;
        return;
      }
      const socket = link.socket;
      socket.binaryType = 'arraybuffer';
      socket.onmessage = (event) => {
        link.waitingSince = 0;
        if (event.data instanceof ArrayBuffer && link.inbox.length < instepSockets.maxWaitingMessages) {
          link.inbox.push(event.data);
        }
      };
      socket.onclose = () => {
        if (link.socket === socket) {
          link.socket = null;
          link.failure = 2;
        }
      };
    },
  },

  instep_socket_create__deps: ['$instepSockets'],
  /** @param {number} url */
  instep_socket_create: function (url) {
    instepSockets.byNumber[++instepSockets.last] =
      { url: UTF8ToString(url), socket: null, inbox: [], triedAt: -Infinity, waitingSince: 0, failure: 0 };
    return instepSockets.last;
  },

  /**
   * Returns 0 while it connects, 1 once it is open, 2 if the last attempt failed and 3 if the URL is forbidden.
   * @param {number} number
   */
  instep_socket_connect: function (number) {
    const link = instepSockets.byNumber[number];
    instepSockets.revive(link);
    return link.socket && link.socket.readyState === WebSocket.OPEN ? 1 : link.failure;
  },

  /** @param {number} number @param {number} bytes @param {number} size */
  instep_socket_send: function (number, bytes, size) {
    const link = instepSockets.byNumber[number];
    instepSockets.revive(link);
    const socket = link.socket;
    if (socket && socket.readyState === WebSocket.OPEN && socket.bufferedAmount < instepSockets.maxUnsentBytes) {
      link.waitingSince = link.waitingSince || performance.now();
      socket.send(HEAPU8.slice(bytes, bytes + size));
    }
  },

  /**
   * Returns the size of the next message that fits, or 0 if none waits.
   * @param {number} number @param {number} bytes @param {number} room
   */
  instep_socket_receive: function (number, bytes, room) {
    const inbox = instepSockets.byNumber[number].inbox;
    for (let message = inbox.shift(); message; message = inbox.shift()) {
      if (message.byteLength > 0 && message.byteLength <= room) {
        HEAPU8.set(new Uint8Array(message), bytes);
        return message.byteLength;
      }
    }
    return 0;
  },

  /** @param {number} number */
  instep_socket_destroy: function (number) {
    const socket = instepSockets.byNumber[number].socket;
    if (socket) {
      socket.close();
    }
    delete instepSockets.byNumber[number];
  },
});
