# ARM64. Debian packages: g++-aarch64-linux-gnu and qemu-user.
set(cross_triple aarch64-linux-gnu)
set(cross_emulator qemu-aarch64)
include(${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake)
