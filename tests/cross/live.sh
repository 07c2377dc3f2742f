# shellcheck shell=bash
# shellcheck disable=SC2154  # peers.sh sets these.
# Plays one match with a peer on each machine, and has every machine verify every recording.

live_machines=(x86-64 windows arm64 s390x chromium)
live_ticks=3000

live_row() { printf '%-9s %-42s %-10s %-17s %s\n' "$@"; }

# live_join MACHINE SEED [FLAG...]
live_join() {
    start "$1" "$1" join "$code" "${room[@]}" --password "$password" --connect-timeout 120 --bot "$2" \
        --record "$1-é.isr" "${@:3}"
}

live_play() {
    local code machine
    start_relay x86-64 --websocket-port 0
    await relay '"websocket"'
    # With no input delay, every change of a remote input is a rollback.
    start first-host s390x host "${room[@]}" --port 0 --password "$password" --bot 1 --ticket s390x.seat \
        --players $((${#live_machines[@]} - 1)) --max-players ${#live_machines[@]} --ticks $live_ticks \
        --rollback 8 --input-delay 0
    await first-host '"room"'
    code=$(value first-host '"room"' code)
    start stranger x86-64 join "$code" "${room[@]}" --password "${password/ä/a}" --connect-timeout 120 --bot 9
    finish stranger 3
    grep -q password stranger.log || fail "a wrong password was not refused as one"

    live_join windows 2
    # The oldest player has the first claim to the room.
    await windows '"admitted"'
    live_join x86-64 3 --never-host
    start chromium chromium join "ws://127.0.0.1:$(value relay '"websocket"' port)" "$code" "$password" chromium-é.isr
    for machine in windows x86-64 chromium; do
        await "$machine" '"started"'
    done
    say "the match has begun; ARM64 joins late"
    live_join arm64 4 --never-host
    await arm64 '"started"'
    await windows "\"joined\".*\"player\":$(value arm64 '"started"' player)"
    (($(value arm64 '"started"' tick) > 1)) || fail "ARM64 did not join late"

    say "the host is killed; a player takes over, and s390x comes back as a guest"
    kill -KILL "${process[first-host]}"
    finish first-host 137 2>/dev/null
    for machine in windows x86-64 chromium arm64; do
        await "$machine" '"migrated"'
    done
    live_join s390x 5 --never-host --ticket s390x.seat
}

live_check() {
    local machine hash rollbacks recordings=("${live_machines[@]/%/-é.isr}")
    local -A parts=([x86-64]='played from the start' [windows]='played from the start'
        [chromium]='played from the start' [arm64]='joined late' [s390x]='hosted, was killed, came back to its seat')
    for machine in "${live_machines[@]}"; do
        finish "$machine"
    done
    kill "${process[relay]}"
    finish relay
    hash=$(value windows "\"finished\",\"tick\":$live_ticks," hash)
    [[ $hash =~ ^[0-9a-f]{16}$ ]] || fail "the match did not reach tick $live_ticks"
    ! grep -E '"(desync|resynced)"' ./*.log || fail "a peer desynced"
    [[ $(value s390x '"started"' player) == 0 ]] || fail "s390x did not get its seat back"

    live_row Machine Part Rollbacks "Hash of tick $live_ticks" 'Recordings verified'
    for machine in "${live_machines[@]}"; do
        [[ $(value "$machine" '"finished"' hash) == "$hash" ]] || fail "$machine ended on another hash than $hash"
        rollbacks=$(value "$machine" '"finished"' rollbacks)
        ((rollbacks > 0)) || fail "$machine never rolled back"
        run "verify-$machine" "$machine" verify "${recordings[@]}"
        (($(grep -F "\"hash\":\"$hash\"" "verify-$machine.log" | grep -cF '"complete":true') == ${#recordings[@]})) ||
            fail "$machine does not play every recording to $hash"
        [[ $(value windows '"migrated"' peer) != "$(value "$machine" '"admitted"' peer)" ]] ||
            parts[$machine]+=', became the host'
        live_row "$machine" "${parts[$machine]}" "$rollbacks" "$hash" "all ${#recordings[@]}"
    done
}

cross_live() (
    local machine
    if ! command -v micromamba >/dev/null; then
        say "the live match needs micromamba, to install libsodium for Windows from conda-forge"
        return 1
    fi
    need_for release
    configure release -DINSTEP_WEBSOCKET=ON
    need g++-aarch64-linux-gnu g++-s390x-linux-gnu qemu-user g++-mingw-w64-x86-64-posix wine wine64
    for machine in "${live_machines[@]}"; do
        say "building the program for $machine"
        build_program "$machine"
    done
    enter_folder cross-live
    # Wine's first start is slow, and must not fall into the match.
    run version windows --version
    live_play
    live_check
)
