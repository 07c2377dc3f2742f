// The functions of libsodium that net calls. libsodium's makers publish it as a WebAssembly module with a memory of
// its own, which the page passes in as `Module.sodium`, so each call copies its buffers there and back.
// A 64-bit argument arrives, and is passed on, as its low and its high half.

mergeInto(LibraryManager.library, {
  $instepSodium: {
    /**
     * Calls a function. An argument is a number or a buffer: [address, size], with `true` added if it is written.
     * @param {string} name
     * @param {SodiumArgument[]} values
     * @returns {number}
     */
    call: function (name, values) {
      const sodium = Module['sodium'];
      // The strictest that libsodium asks for.
      const alignment = 64;
      const padded = (/** @type {number} */ size) => Math.ceil(size / alignment) * alignment;
      let size = alignment;
      for (const value of values) {
        size += typeof value === 'number' ? 0 : padded(value[1]);
      }
      const block = sodium['_malloc'](size);
      if (!block) {
        throw new Error('libsodium is out of memory');
      }
      let next = padded(block);
      const passed = values.map((value) => {
        if (typeof value === 'number' || value[0] === 0) {
          return typeof value === 'number' ? value : 0;
        }
        const address = next;
        next += padded(value[1]);
        sodium['HEAPU8'].set(HEAPU8.subarray(value[0], value[0] + value[1]), address);
        return address;
      });
      const result = sodium['_' + name](...passed);
      values.forEach((value, i) => {
        if (typeof value !== 'number' && value[2] && value[0] !== 0) {
          HEAPU8.set(sodium['HEAPU8'].subarray(passed[i], passed[i] + value[1]), value[0]);
        }
      });
      sodium['HEAPU8'].fill(0, block, block + size);
      sodium['_free'](block);
      return result;
    },
    // The size of crypto_generichash_state.
    hashState: 384,
  },

  sodium_init__deps: ['$instepSodium'],
  sodium_init: function () {
    return Module['sodium'] ? instepSodium.call('sodium_init', []) : -1;
  },

  /** @type {Import} */
  sodium_memzero: function (bytes, size) {
    HEAPU8.fill(0, bytes, bytes + size);
  },

  /** @type {Import} */
  sodium_bin2hex: function (text, room, bytes, size) {
    instepSodium.call('sodium_bin2hex', [[text, room, true], room, [bytes, size], size]);
    return text;
  },

  /** @type {Import} Its last three arguments must be null. */
  sodium_hex2bin: function (bytes, room, text, size) {
    return instepSodium.call('sodium_hex2bin', [[bytes, room, true], room, [text, size], size, 0, 0, 0]);
  },

  /** @type {Import} */
  randombytes_buf: function (bytes, size) {
    instepSodium.call('randombytes_buf', [[bytes, size, true], size]);
  },

  /** @type {Import} */
  crypto_verify_16: function (a, b) {
    return instepSodium.call('crypto_verify_16', [[a, 16], [b, 16]]);
  },

  /** @type {Import} */
  crypto_shorthash: function (hash, bytes, size, _high, key) {
    return instepSodium.call('crypto_shorthash', [[hash, 8, true], [bytes, size], size, 0, [key, 16]]);
  },

  /** @type {Import} */
  crypto_generichash: function (hash, hashSize, bytes, size, _high, key, keySize) {
    return instepSodium.call('crypto_generichash',
      [[hash, hashSize, true], hashSize, [bytes, size], size, 0, [key, keySize], keySize]);
  },

  /** @type {Import} */
  crypto_generichash_init: function (state, key, keySize, hashSize) {
    return instepSodium.call('crypto_generichash_init',
      [[state, instepSodium.hashState, true], [key, keySize], keySize, hashSize]);
  },

  /** @type {Import} */
  crypto_generichash_update: function (state, bytes, size) {
    return instepSodium.call('crypto_generichash_update',
      [[state, instepSodium.hashState, true], [bytes, size], size, 0]);
  },

  /** @type {Import} */
  crypto_generichash_final: function (state, hash, size) {
    return instepSodium.call('crypto_generichash_final',
      [[state, instepSodium.hashState, true], [hash, size, true], size]);
  },

  /** @type {Import} */
  crypto_kx_keypair: function (publicKey, secretKey) {
    return instepSodium.call('crypto_kx_keypair', [[publicKey, 32, true], [secretKey, 32, true]]);
  },

  crypto_kx_client_session_keys__sig: 'iiiiii',
  /** @type {Import} */
  crypto_kx_client_session_keys: function (inward, outward, publicKey, secretKey, otherKey) {
    return instepSodium.call('crypto_kx_client_session_keys',
      [[inward, 32, true], [outward, 32, true], [publicKey, 32], [secretKey, 32], [otherKey, 32]]);
  },

  crypto_kx_server_session_keys__sig: 'iiiiii',
  /** @type {Import} */
  crypto_kx_server_session_keys: function (inward, outward, publicKey, secretKey, otherKey) {
    return instepSodium.call('crypto_kx_server_session_keys',
      [[inward, 32, true], [outward, 32, true], [publicKey, 32], [secretKey, 32], [otherKey, 32]]);
  },

  /** @type {Import} */
  crypto_pwhash: function (key, keySize, _keyHigh, password, size, _high, salt, passes, _passesHigh, memory, kind) {
    return instepSodium.call('crypto_pwhash',
      [[key, keySize, true], keySize, 0, [password, size], size, 0, [salt, 16], passes, 0, memory, kind]);
  },

  /** @type {Import} */
  crypto_aead_chacha20poly1305_ietf_encrypt: function (
    sealed, sealedSize, plain, size, _high, extra, extraSize, _extraHigh, _unused, nonce, key) {
    return instepSodium.call('crypto_aead_chacha20poly1305_ietf_encrypt', [
      [sealed, size + 16, true], [sealedSize, 8, true], [plain, size], size, 0,
      [extra, extraSize], extraSize, 0, 0, [nonce, 12], [key, 32]]);
  },

  /** @type {Import} */
  crypto_aead_chacha20poly1305_ietf_decrypt: function (
    plain, plainSize, _unused, sealed, size, _high, extra, extraSize, _extraHigh, nonce, key) {
    return instepSodium.call('crypto_aead_chacha20poly1305_ietf_decrypt', [
      [plain, Math.max(size - 16, 0), true], [plainSize, 8, true], 0, [sealed, size], size, 0,
      [extra, extraSize], extraSize, 0, [nonce, 12], [key, 32]]);
  },
});
