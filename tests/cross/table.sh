# shellcheck shell=bash
# shellcheck disable=SC2154  # root is set by ./dev, which reads this file.
# Builds the checker for each target, runs it on the golden replays and prints one table.

# target | title | kernels | Debian packages | conda-forge packages
cross_targets='gcc-O3|x86-64, GCC -O3 -ffast-math|portable avx2|
gcc-O0|x86-64, GCC -O0|portable avx2|
clang-O3|x86-64, Clang -O3 -ffast-math|portable avx2|clang
clang-O0|x86-64, Clang -O0|portable avx2|clang
gcc-newest|x86-64, newest GCC|portable avx2|libenet-dev|gxx catch2
clang-newest|x86-64, newest Clang, libc++|portable avx2|libenet-dev|clangxx libcxx-devel
x86|32-bit x86|portable|g++-i686-linux-gnu qemu-user
arm64|ARM64|portable neon|g++-aarch64-linux-gnu qemu-user
arm32|32-bit ARM|portable|g++-arm-linux-gnueabihf qemu-user
riscv64|RISC-V 64|portable|g++-riscv64-linux-gnu qemu-user
s390x|s390x, big-endian|portable|g++-s390x-linux-gnu qemu-user
windows|Windows x86-64, MinGW|portable avx2|g++-mingw-w64-x86-64-posix wine wine64
windows-app|Windows x86-64, the program||g++-mingw-w64-x86-64-posix wine wine64
macos-app|macOS ARM64, Zig||
wasm|WebAssembly|portable|emscripten nodejs
wasm-simd|WebAssembly with SIMD|simd128|emscripten nodejs'

newest_libraries=(xxhash libsodium zstd cli11 tomlplusplus nlohmann_json fmt sdl2 cairo libcurl)

tests=$root/tests
exchange=$root/build/cross-snapshots

# shellcheck source=tests/cross/libraries.sh
source "$tests/cross/libraries.sh"
# shellcheck source=tests/cross/peers.sh
source "$tests/cross/peers.sh"
# shellcheck source=tests/cross/programs.sh
source "$tests/cross/programs.sh"
# shellcheck source=tests/cross/live.sh
source "$tests/cross/live.sh"

cross_build() { quietly build "$1" --target instep_checker; }

# install_newest PRESET PACKAGE...: a compiler and the libraries, in the folder where that preset looks.
install_newest() {
    local prefix=$root/build/tools/$1
    [[ ! -e $prefix/lib/libenet.so ]] || return 0
    say "installing ${*:2} and the libraries from conda-forge in build/tools/$1"
    rm -rf "$prefix" "$root/build/$1"
    quietly micromamba create -y -p "$prefix" --override-channels -c conda-forge "${@:2}" "${newest_libraries[@]}" ||
        return
    # conda-forge has no ENet. Debian's is linked in alone, since /usr/include would hide the compiler's C library.
    ln -s /usr/include/enet "$prefix/include/enet" && ln -s /usr/lib/x86_64-linux-gnu/libenet.so "$prefix/lib/libenet.so"
}

# run_checker PRESET ARGUMENT...
run_checker() {
    local command
    mapfile -t command < <(cat "$root/build/$1"/tests/cross/checker-*.command)
    # An x86-64 processor runs 32-bit code itself, eight times as fast, unless its kernel forbids that.
    if [[ ${command[0]} == *qemu-i386 && $("${command[1]}" 2>&1) == usage:* ]]; then command=("${command[1]}"); fi
    timeout 900 "${command[@]}" "${@:2}" 2>&1 | tr -d '\r'
}

# field NAME OUTPUT: the first value that the checker printed under that name.
field() { sed -n "/^$1=/{s///p;q}" <<<"$2"; }

table_row() { printf '%-31s %-9s %-18s %-10s %-13s %s\n' "$@" | sed 's/ *$//'; }

failed_row() {
    table_row "$1" "$2" "FAILED: $3"
    return 1
}

# cross_row TARGET TITLE KERNEL FROZEN_FILES. The release build is the other party to every exchange of snapshots.
cross_row() {
    local simd=on output back own=$exchange/$1-$3
    [[ $3 != portable ]] || simd=off
    if [[ $3 == avx2 ]] && ! grep -qw avx2 /proc/cpuinfo; then
        table_row "$2" "$3" "SKIPPED: this processor has no AVX2"
        return
    fi
    mkdir -p "$own"
    if ! output=$(INSTEP_SIMD=$simd run_checker "cross-$1" check "$tests" "$own" "$exchange/reference") ||
        [[ -z $(field ticks "$output") ]]; then
        echo "$output" >&2
        failed_row "$2" "$3" "$(field failure "$output")"
    elif [[ $(field kernel "$output") != "$3" ]]; then
        failed_row "$2" "$3" "it ran on the $(field kernel "$output") kernel"
    elif ! back=$(run_checker release check "$tests" "$exchange/reference" "$own"); then
        failed_row "$2" "$3" "loading its snapshots, $(field failure "$back")"
    else
        table_row "$2" "$3" "$(field ticks "$output") ticks equal" "both ways" "$4" "$(field faulty "$output")"
    fi
}

# cross_target TARGET TITLE KERNELS PACKAGES
cross_target() {
    local kernel output status=0
    if ! cross_build "cross-$1"; then
        failed_row "$2" - "it does not build (it needs ${4:-g++})"
        return
    fi
    if ! output=$(run_checker "cross-$1" frozen "$tests") || [[ -z $(field frozen "$output") ]]; then
        echo "$output" >&2
        failed_row "$2" - "frozen release $(field failure "$output")"
        return
    fi
    for kernel in $3; do
        cross_row "$1" "$2" "$kernel" "$(field frozen "$output")" || status=1
    done
    return "$status"
}

# newest_title PRESET TITLE: with the compiler's version in place of "newest".
newest_title() {
    local version
    version=$(sed -n 's/^set(CMAKE_CXX_COMPILER_VERSION "\(.*\)")$/\1/p' "$root/build/$1"/CMakeFiles/*/CMakeCXXCompiler.cmake)
    [[ $2 =~ (.*)newest\ ([A-Za-z]+)(.*) ]] && echo "${BASH_REMATCH[1]}${BASH_REMATCH[2]} $version${BASH_REMATCH[3]}"
}

# newest_target TARGET TITLE KERNELS PACKAGES CONDA_PACKAGES: first builds every module, with warnings as errors.
newest_target() {
    local packages
    read -ra packages <<<"$5"
    if ! command -v micromamba >/dev/null; then
        table_row "$2" - "SKIPPED: it needs micromamba, to install its compiler from conda-forge"
    elif ! install_newest "cross-$1" "${packages[@]}"; then
        failed_row "$2" - "micromamba could not install $5"
    elif ! quietly build "cross-$1" -- -k 0; then
        failed_row "$2" - "it does not build without warnings"
    else
        cross_target "$1" "$(newest_title "cross-$1" "$2")" "$3" "$4"
    fi
}

cross_update() {
    local output
    cmake -P "$tests/frozen/seal.cmake"
    need_for release
    cross_build release
    mkdir -p "$tests/cross/golden"
    output=$(run_checker release record "$tests") || { echo "$output" >&2; return 1; }
    if [[ $(field recorded "$output") == 0 ]]; then
        say "there is nothing to record: all rules are released, and their replays are frozen"
        return 1
    else
        say "recorded $(field recorded "$output") replays in tests/cross/golden; now run ./dev cross"
    fi
}

cross_main() {
    if [[ ${1:-} == --update ]]; then
        cross_update
        return
    fi
    if [[ $(uname -sm) != 'Linux x86_64' ]]; then
        say "the table is made on x86-64 Linux; ./dev test checks the golden replays on this machine"
        return 1
    fi
    if [[ $* == live ]]; then
        cross_live
        return
    fi
    local name title kernels packages conda line chosen=() wanted=()
    (($#)) || mapfile -t chosen <<<"$cross_targets"
    for name in "$@"; do
        if ! line=$(grep -m 1 -- "^$name|" <<<"$cross_targets"); then
            say "there is no target \"$name\"; there are: $(cut -d '|' -f 1 <<<"$cross_targets" | xargs)"
            return 2
        fi
        chosen+=("$line")
    done
    read -ra wanted <<<"$(printf '%s\n' "${chosen[@]}" | cut -d '|' -f 4 | xargs -n 1 | sort -u | xargs)"
    need_for release
    # A target whose tools are missing fails in its own row.
    need "${wanted[@]}" || true

    cmake -P "$tests/frozen/seal.cmake"
    cross_build release
    rm -rf "$exchange"
    mkdir -p "$exchange/reference"
    if ! quietly run_checker release check "$tests" "$exchange/reference" "$exchange/reference"; then
        say "the release build itself differs from the golden replays"
        return 1
    fi

    table_row Target Kernel Replays Snapshots 'Frozen files' 'Platform-dependent game'
    local status=0
    for line in "${chosen[@]}"; do
        IFS='|' read -r name title kernels packages conda <<<"$line"
        if [[ $name == *-app ]]; then
            program_target "${name%-app}" "$title" || status=1
        elif [[ -n $conda ]]; then
            newest_target "$name" "$title" "$kernels" "$packages" "$conda" || status=1
        else
            cross_target "$name" "$title" "$kernels" "$packages" || status=1
        fi
    done
    return "$status"
}
