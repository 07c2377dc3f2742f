# 32-bit ARM. Debian packages: g++-arm-linux-gnueabihf and qemu-user.
set(cross_triple arm-linux-gnueabihf)
set(cross_emulator qemu-arm)
include(${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake)
