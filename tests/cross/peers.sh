# shellcheck shell=bash
# shellcheck disable=SC2154  # root is set by ./dev.
# Builds the instep program for a machine, and runs copies of it there. The machine x86-64 is this one.

header_packages=(libxxhash-dev libcli11-dev libtomlplusplus-dev nlohmann-json3-dev libfmt-dev)
# Of Latin-1, beyond it, and beyond 16 bits: each needs more of Windows than the one before.
# shellcheck disable=SC2034  # The files beside this use it.
password='pä 密码 🔑'
windows_folder="$root/build/program-windows/José 日本"
# A prefix of its own leaves the user's untouched. Wine reads arguments and file names in the locale's encoding.
wine=(env LC_ALL=C.UTF-8 WINEDEBUG=-all 'WINEDLLOVERRIDES=mscoree,mshtml=' "WINEPREFIX=$root/build/program-windows/wine" wine)
declare -A process

# build_program MACHINE
build_program() {
    case $1 in
    x86-64) quietly build release --target instep ;;
    chromium) quietly "$root/dev" web --build ;;
    *) need "${header_packages[@]}" && install_libraries "$1" && quietly build "program-$1" --target instep ;;
    esac || return
    if [[ $1 == windows ]]; then
        mkdir -p "$windows_folder"
        cp "$root/build/program-windows/instep.exe" "$root"/build/tools/program-windows/bin/*.dll "$windows_folder"
    fi
}

# exec_on MACHINE ARGUMENT...: prints lines of JSON. It replaces the shell, so that a signal reaches the program itself.
exec_on() {
    case $1 in
    chromium) exec node "$root/tests/web/peer.js" "$2" "$root/build/web-check/app/instep-page" "${@:3}" ;;
    x86-64) exec "$root/build/release/instep" "${@:2}" --json ;;
    arm64) exec qemu-aarch64 -L /usr/aarch64-linux-gnu "$root/build/program-arm64/instep" "${@:2}" --json ;;
    s390x) exec qemu-s390x -L /usr/s390x-linux-gnu "$root/build/program-s390x/instep" "${@:2}" --json ;;
    windows) exec "${wine[@]}" "$windows_folder/instep.exe" "${@:2}" --json ;;
    esac
}

# enter_folder NAME: the rest of this subshell works in an empty folder, and ends what it started when it exits.
enter_folder() {
    rm -rf "${root:?}/build/$1" && mkdir -p "$root/build/$1" && cd "$root/build/$1" || exit
    trap 'jobs -p | xargs -r kill -KILL 2>/dev/null || true' EXIT
}

fail() {
    tail -n 8 ./*.log >&2
    say "FAILED: $*; the logs are in $PWD"
    exit 1
}

# start NAME MACHINE ARGUMENT...
start() {
    : >"$1.log"
    exec_on "${@:2}" >>"$1.log" 2>&1 </dev/null &
    process[$1]=$!
}

running() { kill -0 "${process[$1]}" 2>/dev/null; }

# await NAME PATTERN: waits until a process has printed such a line.
await() {
    local deadline=$((SECONDS + 300))
    until grep -qE "$2" "$1.log"; do
        running "$1" && ((SECONDS < deadline)) || grep -qE "$2" "$1.log" || fail "$1 did not print $2"
        sleep 0.1
    done
}

# finish NAME [STATUS]: waits until a process has ended, with that status or else 0.
finish() {
    local status=0 deadline=$((SECONDS + 600))
    while running "$1"; do
        ((SECONDS < deadline)) || fail "$1 does not end"
        sleep 0.1
    done
    wait "${process[$1]}" || status=$?
    ((status == ${2:-0})) || fail "$1 ended with status $status"
}

# run NAME MACHINE ARGUMENT...
run() { start "$@" && finish "$1"; }

# value NAME PATTERN KEY: from the first line that matches.
value() { sed -nE "/$2/{s/.*\"$3\":\"?([^\",}]*).*/\1/p;q}" "$1.log"; }

# start_relay MACHINE [FLAG...]: sets `room` to the flags with which a peer uses it. Every peer is bound to
# 127.0.0.1, so hole punching probes no other address.
start_relay() {
    start relay "$1" relay --bind 127.0.0.1 --port 0 "${@:2}"
    await relay '"listening"'
    # shellcheck disable=SC2034  # The callers use it.
    room=(--relay "127.0.0.1:$(value relay '"listening"' port)" --bind 127.0.0.1)
}
