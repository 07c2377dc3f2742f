# The frozen releases, each a folder here, with the SHA-256 of its SHA256SUMS. An entry never changes.
set(frozen_releases 1.0 1.1)
set(frozen_seal_1.1 1a53516562ac868219091a92c134f9ec6709823d9324d603ac20b8511f193819)
set(frozen_seal_1.0 e2756b203d82c843197f2272040f6d45f2294b933c323992795ad7d9b8c3a266)
