# Builds and tests on the systems that ./dev cross cannot run: MSVC, Apple's Clang, and real ARM processors.
#
# To check your own game's golden replays on them, copy this file. It needs only CMake presets of the names in the
# matrix, a vcpkg.json, and tests whose names match GOLDEN_TESTS. See docs/determinism.md.
name: Systems

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  GOLDEN_TESTS: golden|frozen
  CMAKE_BUILD_PARALLEL_LEVEL: 3
  VCPKG_DEFAULT_BINARY_CACHE: ${{ github.workspace }}/build/vcpkg-cache

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: 'Windows x86-64, MSVC', runner: windows-2022, preset: visual-studio}
          - {name: 'macOS ARM64, Apple Clang', runner: macos-15, preset: xcode}
          - {name: 'Linux ARM64, GCC', runner: ubuntu-24.04-arm, preset: release}
    defaults:
      run:
        shell: bash
    env:
      PRESET: ${{ matrix.preset }}
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false

      - uses: actions/checkout@v5

      - name: Install the libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y ninja-build libxxhash-dev libenet-dev libsodium-dev libzstd-dev libcli11-dev \
            libtomlplusplus-dev nlohmann-json3-dev libfmt-dev libsdl2-dev libcairo2-dev catch2

      - name: Install what vcpkg builds libsodium with
        if: runner.os == 'macOS'
        run: brew install autoconf autoconf-archive automake libtool

      - name: Use the runner's vcpkg
        if: runner.os != 'Linux'
        run: |
          echo "VCPKG_ROOT=$VCPKG_INSTALLATION_ROOT" >>"$GITHUB_ENV"
          mkdir -p "$VCPKG_DEFAULT_BINARY_CACHE"

      - uses: actions/cache@v5
        if: runner.os != 'Linux'
        with:
          path: build/vcpkg-cache
          key: vcpkg-${{ matrix.runner }}-${{ github.run_id }}
          restore-keys: vcpkg-${{ matrix.runner }}-

      - name: Build
        run: |
          cmake --preset "$PRESET"
          cmake --build --preset "$PRESET"

      - name: Check the golden replays
        run: ctest --preset "$PRESET" -R "$GOLDEN_TESTS"

      - name: Run the other tests
        run: ctest --preset "$PRESET" -E "$GOLDEN_TESTS" -j 3 --no-tests=ignore
