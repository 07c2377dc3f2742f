# RISC-V 64. Debian packages: g++-riscv64-linux-gnu and qemu-user.
set(cross_triple riscv64-linux-gnu)
set(cross_emulator qemu-riscv64)
include(${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake)
