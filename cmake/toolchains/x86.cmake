# 32-bit x86. Debian packages: g++-i686-linux-gnu and qemu-user.
set(cross_triple i686-linux-gnu)
set(cross_emulator qemu-i386)
include(${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake)
