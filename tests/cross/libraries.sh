# shellcheck shell=bash
# shellcheck disable=SC2154  # root is set by ./dev.
# Installs the libraries that net and app need on a foreign machine, in the folder where its preset looks. It leaves
# the system's packages and their lists alone.

# header_only PREFIX PACKAGE TARGET FOLDER [DEFINITION]: the build machine's headers, as a CMake package. They are
# linked one by one, since /usr/include would hide the cross compiler's C library.
header_only() {
    mkdir -p "$1/include" "$1/share/$2"
    ln -s "/usr/include/$4" "$1/include/$4"
    cat >"$1/share/$2/$2Config.cmake" <<END
if(NOT TARGET $2::$3)
    add_library($2::$3 INTERFACE IMPORTED)
    target_include_directories($2::$3 INTERFACE "$1/include")
    target_compile_definitions($2::$3 INTERFACE ${5:-})
endif()
END
}

# debian_libraries PREFIX ARCHITECTURE: ENet and libsodium, through an apt that has lists of its own.
debian_libraries() (
    local package apt=(apt-get -qq -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o Acquire::Languages=none
        -o "Dir::State::Lists=$1/apt/lists" -o "Dir::Cache=$1/apt" -o "Dir::State::status=$1/apt/status")
    mkdir -p "$1/apt/lists/partial" "$1/include" "$1/lib" && cd "$1/apt" && touch status || return
    # A source that lacks this architecture fails the update, and does no harm.
    "${apt[@]}" update || true
    "${apt[@]}" download libenet-dev libenet7 libsodium-dev || return
    for package in ./*.deb; do
        dpkg-deb -x "$package" . || return
    done
    cp -r usr/include/* "$1/include" && cp -P usr/lib/*/{libsodium.a,libenet.so*} "$1/lib" && rm -rf "$1/apt"
)

# conda_packages FOLDER ARGUMENT...
conda_packages() { micromamba create -y -p "$1" --override-channels -c conda-forge "${@:2}"; }

# Debian has no libraries for MinGW. Wine has the C runtime that conda-forge's DLL needs.
windows_libraries() {
    local from=$1/conda/Library
    conda_packages "$1/conda" --platform win-64 --no-deps libsodium || return
    mkdir -p "$1/include" "$1/lib" "$1/bin"
    cp -r "$from"/include/sodium* "$1/include" && cp "$from/bin/libsodium.dll" "$1/bin" &&
        cp "$from/lib/libsodium.lib" "$1/lib/libsodium.dll.a"
}

# Nothing is linked for macOS, so the build machine's headers and empty archives do.
macos_libraries() {
    local tool
    conda_packages "$1/conda" zig || return
    mkdir -p "$1/include" "$1/lib" "$1/bin"
    for tool in 'c++ -target aarch64-macos' ar ranlib; do
        printf '#!/bin/sh\nZIG_GLOBAL_CACHE_DIR="%s/cache" exec "%s/conda/bin/zig" %s "$@"\n' "$1" "$1" "$tool" \
            >"$1/bin/${tool%% *}"
    done
    chmod +x "$1"/bin/* && ln -s /usr/include/{enet,sodium,sodium.h} "$1/include" && touch "$1"/lib/lib{enet,sodium}.a
}

# install_libraries MACHINE, once.
install_libraries() {
    local prefix=$root/build/tools/program-$1
    [[ ! -e $prefix/share/tomlplusplus ]] || return 0
    say "installing the libraries for $1 in build/tools/program-$1"
    rm -rf "$prefix" "$root/build/program-$1"
    case $1 in
    windows | macos) quietly "$1_libraries" "$prefix" || return ;;
    *) quietly debian_libraries "$prefix" "$1" || return ;;
    esac
    header_only "$prefix" CLI11 CLI11 CLI
    header_only "$prefix" fmt fmt-header-only fmt FMT_HEADER_ONLY=1
    header_only "$prefix" nlohmann_json nlohmann_json nlohmann
    header_only "$prefix" tomlplusplus tomlplusplus toml++
}
