#!/usr/bin/env bash
# Builds games outside the checkout by every route that users have, and plays a match with each.
# usage: check.sh BUILD_FOLDER, after cpack. The FetchContent route takes the last commit.
set -euo pipefail

build=$(realpath "$1")
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$root/examples/sumo" "$root/tests/package/core-only" .

# Runs a command, and shows its output only if it fails.
logged() { "$@" >log 2>&1 || { cat log >&2; return 1; }; }

# make_project SOURCE FOLDER [FLAG...]
make_project() {
    logged cmake -G Ninja -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=32 -S "$1" -B "$2" "${@:3}"
    logged cmake --build "$2"
    if grep -A 12 'warning:' log >&2; then
        echo "building $2 printed warnings" >&2
        return 1
    fi
}

# play ROUTE [FLAG...]: bots play over ENet on loopback, and the recording is verified.
play() {
    make_project sumo "sumo-$1" "${@:2}"
    (cd "sumo-$1" && logged timeout 120 ./sumo demo --headless --ticks 90)
    echo "ok: sumo plays a match by $1"
}

logged cmake --install "$build" --prefix "$work/installed"
play install -DCMAKE_PREFIX_PATH="$work/installed"

mkdir archive
tar -xf "$build"/instep-*.tar.gz -C archive --strip-components 1
play archive -DCMAKE_PREFIX_PATH="$work/archive"

dpkg-deb --extract "$build"/instep_*.deb deb
play deb -DCMAKE_PREFIX_PATH="$work/deb/usr"
logged deb/usr/bin/instep --version
test -f deb/usr/share/instep/toolchains/s390x.cmake

logged git clone "$root" clone
# Optimised and file by file, as users build it: GCC then finds things to warn of that a unity build hides.
play FetchContent -DINSTEP_GIT_URL="$work/clone" -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=OFF

logged cmake --install "$build" --prefix "$work/core" --component core
make_project core-only core-installed -DCMAKE_PREFIX_PATH="$work/core"
core-installed/fall
make_project core-only core-subproject -DINSTEP_SOURCE="$work/clone"
core-subproject/fall
echo "ok: core alone needs no other library and passes on no flags"

if cmake -S sumo -B sumo-core -DCMAKE_PREFIX_PATH="$work/core" >log 2>&1 || ! grep -q "is missing" log; then
    cat log >&2
    exit 1
fi
echo "ok: a missing component is named"

"$root/tests/package/dependencies.sh"
