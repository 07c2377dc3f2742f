# Big-endian s390x. Debian packages: g++-s390x-linux-gnu and qemu-user.
set(cross_triple s390x-linux-gnu)
set(cross_emulator qemu-s390x)
include(${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake)
