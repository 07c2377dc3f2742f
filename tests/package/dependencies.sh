#!/usr/bin/env bash
# An installed module is a static library, so its package must find and link each compiled library that it was
# built against, and no other. This reads the package's files, and compiles nothing.
# usage: dependencies.sh
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

configure() {
    cmake -G Ninja -S "$here/../.." -B "$work/build" -DINSTEP_BUILD_TESTS=OFF -DINSTEP_BUILD_EXAMPLES=OFF "$@" \
        >"$work/log" 2>&1 || { cat "$work/log" >&2; return 1; }
}

# expect yes|no MODULE PACKAGE: whether the module's package finds that one, and links it.
expect() {
    local finds=no links=no
    ! grep -q "^set(_instep_$2_packages .*\\b$3\\b" "$work/build/package/instep-config.cmake" || finds=yes
    ! grep -rq --include "instep-$2-targets.cmake" "INTERFACE_LINK_LIBRARIES .*\\b$3::" "$work/build" || links=yes
    if [[ $finds != "$1" || $links != "$1" ]]; then
        echo "the installed $2 finds $3: $finds; links it: $links; both should be $1" >&2
        return 1
    fi
}

configure -DINSTEP_ZSTD=OFF -DINSTEP_ENET=OFF -DINSTEP_AGONES=OFF
expect no net ENet
expect no app CURL
expect no net Zstd
expect no app CLI11
configure -DINSTEP_ZSTD=ON -DINSTEP_ENET=ON -DINSTEP_AGONES=ON -DCLI11_DIR="$here/precompiled-cli11"
expect yes net ENet
expect yes app CURL
expect yes net Zstd
expect yes app CLI11
echo "ok: the package finds ENet, libcurl, zstd and a precompiled CLI11 exactly when it was built with them"
