# shellcheck shell=bash
# shellcheck disable=SC2154  # root and tests are set by ./dev and table.sh.
# Makes the frozen folder of the release that CMakeLists.txt names.

# Fails unless the files that repeat the version agree with it.
check_version() {
    local file status=0
    for file in vcpkg.json ports/instep/vcpkg.json deploy/relay.yaml deploy/agones/fleet.yaml; do
        grep -qF -e "\"version\": \"$1\"" -e "instep:$1" "$file" || { say "$file does not name version $1"; status=1; }
    done
    return "$status"
}

freeze_main() {
    cd "$root" || return
    local version release seal staged=build/freeze
    version=$(sed -n 's/^project(instep VERSION \([0-9.]*\) .*/\1/p' CMakeLists.txt)
    release=${version%.*}
    if [[ -e tests/frozen/$release ]]; then
        say "release $release is frozen already; raise the version in CMakeLists.txt first"
        return 1
    fi
    check_version "$version"
    cmake -P tests/frozen/seal.cmake
    need_for release
    quietly build release --target instep_checker instep_freeze

    # Nothing in the checkout changes until the folder is whole. The goldens are taken as they are, so one that
    # this build does not reproduce stops the freeze.
    rm -rf "$staged"
    mkdir -p "$staged"/{files,games,scenes,saves,snapshots}
    quietly run_checker release check "$tests" "$root/$staged/snapshots" "$root/$staged/snapshots"
    rm -r "$staged/snapshots"
    shopt -s nullglob
    local goldens=(tests/cross/golden/*) games=(tests/cross/games/*) scenes=(tests/cross/scenes/*)
    ((${#goldens[@]} == 0)) || cp "${goldens[@]}" "$staged/files"
    ((${#games[@]} == 0)) || cp "${games[@]}" "$staged/games"
    cp scenes/*.toml "${scenes[@]}" "$staged/scenes"
    build/release/tests/frozen/instep_freeze "$staged"
    (cd "$staged" && sha256sum -- */* >SHA256SUMS)

    seal=$(sha256sum <"$staged/SHA256SUMS" | cut -d ' ' -f 1)
    mv "$staged" "tests/frozen/$release"
    rm -f "${goldens[@]}" "${games[@]}" "${scenes[@]}"
    sed -i -e "s/^set(frozen_releases \(.*\))/set(frozen_releases \1 $release)/" \
        -e "/^set(frozen_releases /a set(frozen_seal_$release $seal)" tests/frozen/releases.cmake
    say "froze release $release in tests/frozen/$release; now run ./dev test -R 'golden|frozen', and commit"
}
