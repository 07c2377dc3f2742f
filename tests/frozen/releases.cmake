# The frozen releases, each a folder here, with the SHA-256 of its SHA256SUMS. An entry never changes.
set(frozen_releases 1.0)
set(frozen_seal_1.0 e2756b203d82c843197f2272040f6d45f2294b933c323992795ad7d9b8c3a266)
