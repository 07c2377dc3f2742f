# shellcheck shell=bash
# shellcheck disable=SC2154  # peers.sh sets these.
# The rows of the table that build all four modules for another system.

# verify_natively FILE: it must be there under that name, and whole.
verify_natively() {
    run verify x86-64 verify "$1"
    grep -q '"complete":true' verify.log || fail "$1 was cut short"
}

windows_files() {
    cp "$root/scenes/football.toml" 'поле.toml'
    run demo windows demo 'поле.toml' --headless --ticks 60 --record '試合.isr'
    verify_natively '試合.isr'
    run synctest windows synctest --ticks 120
    start missing windows verify 'añejo.isr'
    finish missing 2
    grep -qF 'añejo.isr' missing.log || fail "a message garbles a file's name"
}

# Windows runs the relay and a guest, which takes the password from the environment.
windows_ctrl_c() {
    start_relay windows
    start host x86-64 host "${room[@]}" --port 0 --password "$password" --relay-only --bot 1
    await host '"room"'
    INSTEP_PASSWORD=$password start guest windows join "$(value host '"room"' code)" "${room[@]}" --bot 2 \
        --connect-timeout 120 --record guest.isr --ticket 'место.seat'
    await guest '"joined"'
    # Wine turns this into Ctrl-C.
    kill -INT "${process[guest]}"
    finish guest
    await host '"reason":"quit"'
    verify_natively guest.isr
    [[ -s 'место.seat' ]] || fail "the ticket is not under its name"
    kill -INT "${process[host]}"
    finish host
    kill -INT "${process[relay]}"
    finish relay
    grep -q '"stopped"' relay.log || fail "the relay did not stop in good order"
}

windows_closed_console() {
    cp "$windows_folder"/* .
    timeout 300 "${wine[@]}" "$root/build/program-windows/tests/cross/instep_close_console.exe" closed.isr \
        'instep.exe host --bind 127.0.0.1 --port 0 --players 1 --bot 1 --record closed.isr' >closed.log 2>&1 ||
        fail "closing the console ended the program with status $?"
    verify_natively closed.isr
}

check_windows_program() (
    build_program x86-64 && build_program windows && quietly build program-windows --target instep_close_console || exit
    enter_folder cross-windows-program
    # Without job control, a shell makes what it starts in the background ignore SIGINT.
    set -m
    windows_files
    windows_ctrl_c
    windows_closed_console
)

check_macos_program() {
    need "${header_packages[@]}" && install_libraries macos && quietly build program-macos --target instep_app &&
        grep -qF FourLanes "$root/build/program-macos/core/libinstep_core.a"
}

# program_target SYSTEM TITLE
program_target() {
    local -A results=([windows]='plays, relays and stops in good order, with names in UTF-8'
        [macos]='compiles, with NEON; not run')
    if ! command -v micromamba >/dev/null; then
        table_row "$2" - "SKIPPED: it needs micromamba, to install from conda-forge"
    elif "check_$1_program"; then
        table_row "$2" - "${results[$1]}"
    else
        failed_row "$2" - "see above"
    fi
}
