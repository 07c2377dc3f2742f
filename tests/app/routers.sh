#!/usr/bin/env bash
# Plays a match between homes behind Linux routers. It makes its own network, mount and process namespaces, so
# nothing can reach a real network and nothing is left behind. Exit status 77 means that it was skipped.
# usage: routers.sh PROGRAM CASE
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
program=$1
isolate=(unshare --net --mount --pid --fork --kill-child)

if [[ ${3:-} != isolated ]]; then
    if ! "${isolate[@]}" sh -c 'ip link add left type veth peer name right && nft add table inet t' 2>/dev/null; then
        echo "Skipped: real routers need root, iproute2 and nftables"
        exit 77
    fi
    exec "${isolate[@]}" --mount-proc bash "$0" "$@" isolated
fi

mount -t tmpfs scratch /run
cd /run
relay=203.0.113.1
relay6=2001:db8::1
declare -A process

fail() {
    echo "FAILED: $*"
    tail -n 20 ./*.log
    exit 1
}

forward() { "$@" sh -c 'cd /proc/sys/net; echo 1 >ipv4/ip_forward; echo 1 >ipv6/conf/all/forwarding'; }

# address NAMESPACE DEVICE IPV4 IPV6; the namespace "internet" is this script's own.
address() {
    ip -n "$1" address add "$3/24" dev "$2"
    ip -n "$1" address add "$4/64" dev "$2" nodad
    ip -n "$1" link set "$2" up
}

# home N [FLAG]: the machine pcN behind routerN, which translates IPv4 and lets in only answers on both families.
home() {
    local router=router$1 pc=pc$1
    ip netns add "$router"
    ip netns add "$pc"
    for namespace in "$router" "$pc"; do
        ip netns exec "$namespace" sh -c 'echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad'
    done
    ip link add "line$1" type veth peer name uplink netns "$router"
    ip -n "$router" link add house type veth peer name cable netns "$pc"
    address internet "line$1" "100.64.$1.1" "2001:db8:$1::1"
    address "$router" uplink "100.64.$1.2" "2001:db8:$1::2"
    address "$router" house "10.0.$1.1" "2001:db8:$1:1::1"
    address "$pc" cable "10.0.$1.2" "2001:db8:$1:1::2"
    ip route add "2001:db8:$1:1::/64" via "2001:db8:$1::2"
    ip -n "$router" route add default via "100.64.$1.1"
    ip -n "$router" route add default via "2001:db8:$1::1"
    ip -n "$pc" route add default via "10.0.$1.1"
    ip -n "$pc" route add default via "2001:db8:$1:1::1"
    forward ip netns exec "$router"
    ip netns exec "$router" nft -f - <<END
add table inet home
add chain inet home translate { type nat hook postrouting priority srcnat; }
add rule inet home translate meta nfproto ipv4 oifname uplink masquerade ${2:-}
add chain inet home guard { type filter hook prerouting priority filter; }
add rule inet home guard iifname uplink meta l4proto udp ct state new drop
END
}

# block MATCH: the internet drops such packets between homes, which leaves the relay within reach.
block() { nft add rule inet core transit "$@" drop; }

# start NAME NAMESPACE ARGUMENT...
start() {
    ip netns exec "$2" "$program" "${@:3}" --json >"$1.log" 2>&1 &
    process[$1]=$!
}

# await NAME PATTERN [COUNT]: waits until that many lines of a process match.
await() {
    local deadline=$((SECONDS + 30))
    until (($(grep -csE "$2" "$1.log" || true) + 0 >= ${3:-1})); do
        ((SECONDS < deadline)) || fail "$1 did not print $2"
        sleep 0.05
    done
}

# meet RELAY [FLAG...]: a host in home 1 and a guest in home 2 begin a match. The relay has a fixed port and several
# addresses, so the routers let its answers in only if they come from the address that was asked.
meet() {
    start relay internet relay
    await relay listening
    start host pc1 host --relay "$1" --bot 1 --rollback 8 --stats 0.1 "${@:2}"
    await host '"room"'
    code=$(sed -n 's/.*"code":"\([^"]*\)".*/\1/p' host.log)
    start guest pc2 join "$code" --relay "$1" --bot 2 --record guest.isr
    await guest '"started"'
}

# The match goes on for another second, and the guest leaves with a sound recording, nobody having dropped.
finish() {
    local tick deadline=$((SECONDS + 30))
    last_tick() { sed -n 's/.*"stats","tick":\([0-9]*\).*/\1/p' host.log | tail -n 1; }
    await host '"stats"'
    tick=$(last_tick)
    until (($(last_tick) > tick + 60)); do
        ((SECONDS < deadline)) || fail "the match stands still"
        sleep 0.1
    done
    ! grep -E '"(left|reconnecting|desync|migrated)"' host.log guest.log || fail "the match was interrupted"
    kill "${process[guest]}"
    wait "${process[guest]}" || fail "the guest failed"
    await host '"reason":"quit"'
    "$program" verify guest.isr >verify.log || fail "the recording does not verify"
}

ip netns attach internet $$
ip link set lo up
ip address add "$relay/32" dev lo
ip address add "$relay6/128" dev lo
echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad
forward env
nft add table inet core
nft add chain inet core transit '{ type filter hook forward priority filter; }'
direct='"via":"direct"'
relayed='"via":"relay"'

case $2 in
punching)
    home 1
    home 2
    block meta nfproto ipv6
    meet "$relay"
    await guest "$direct"
    await host "$direct"
    kill -KILL "${process[relay]}"
    finish
    ;;
symmetric)
    home 1 random
    home 2 random
    block meta nfproto ipv6
    meet "$relay"
    finish
    ! grep "$direct" host.log guest.log || fail "no direct route can exist"
    ;;
ipv6)
    home 1
    home 2
    block meta nfproto ipv4
    meet "[$relay6]"
    await guest "$direct"
    finish
    ;;
fallback)
    home 1
    home 2
    meet "$relay"
    await guest "$direct"
    await host "$direct"
    before=$(grep -c "$relayed" guest.log || true)
    block meta l4proto udp
    await guest "$relayed" $((before + 1))
    finish
    ;;
new-address)
    home 1
    home 2
    block meta nfproto ipv6
    meet "$relay"
    await guest "$direct"
    ip -n router2 address flush dev uplink to 100.64.2.0/24
    ip -n router2 address add 100.64.2.99/24 dev uplink
    ip -n router2 route add default via 100.64.2.1
    finish
    ;;
migration)
    home 1
    home 2 random
    home 3
    block meta nfproto ipv6
    meet "$relay" --max-players 3 --ticks 480 --timeout 2
    start third pc3 join "$code" --relay "[$relay6]" --bot 3
    await guest '"joined".*"player":2'
    kill -KILL "${process[host]}"
    for name in guest third; do
        wait "${process[$name]}" || fail "$name failed"
        grep -oE '"migrated".*|"finished","tick":480,"hash":"[0-9a-f]*"' "$name.log" >"$name.end"
    done
    if (($(wc -l <guest.end) != 2)) || ! cmp guest.end third.end; then
        fail "the survivors do not agree on one migration and one end"
    fi
    ;;
both-families)
    home 1
    ip -n pc1 link set lo up
    start shielded pc1 host --port 4000 --bot 1
    await shielded '"listening"'
    [[ -z $(ip netns exec pc1 ss -Hlun6) ]] || fail "a host listens on IPv6 unasked"
    start host pc1 host --bind :: --port 4001 --players 3 --ticks 60 --bot 1
    await host '"listening"'
    start four pc1 join 10.0.1.2:4001 --bot 2
    start six pc1 join '[2001:db8:1:1::2]:4001' --bot 3
    for name in host four six; do
        wait "${process[$name]}" || fail "$name failed"
    done
    [[ $(grep -ohE '"finished","tick":60,"hash":"[0-9a-f]*"' host.log four.log six.log | uniq -c) == *' 3 '* ]] ||
        fail "the peers do not agree on one end"
    ;;
*) fail "there is no case $2" ;;
esac
