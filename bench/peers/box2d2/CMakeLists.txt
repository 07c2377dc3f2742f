find_package(box2d2 2.4 CONFIG QUIET NAMES box2d)
if(box2d2_FOUND)
    # A shared library with one visible symbol keeps this version's names apart from Box2D 3's.
    add_library(bench_box2d2 SHARED adapter.cpp)
    set_target_properties(bench_box2d2 PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    instep_bench_peer(box2d2 ${box2d2_VERSION} box2d::box2d)
endif()
