# Both versions of Box2D declare box2d::box2d, so each is found under its own name, in its own folder.
find_package(box2d3 3.2 CONFIG QUIET NAMES box2d)
if(box2d3_FOUND)
    add_library(bench_box2d3 STATIC adapter.cpp mover.cpp)
    instep_bench_peer(box2d3 ${box2d3_VERSION} box2d::box2d)
endif()
