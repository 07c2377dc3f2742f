# Joins the small programs into a few units for clang-tidy, which spends most of its time on the system headers that
# each unit reads anew. Nothing here is built. `./dev lint` passes over the targets that joined.txt lists.
set(joined_list ${PROJECT_BINARY_DIR}/joined.txt)
file(WRITE ${joined_list} "")

# instep_lint_together(NAME ENTRY TARGET...): their sources as one unit, in this order. No two may define the same
# name, but for the function ENTRY, which is renamed in each.
function(instep_lint_together name entry)
    add_library(${name} OBJECT EXCLUDE_FROM_ALL)
    set(all_sources "")
    foreach(target IN LISTS ARGN)
        if(NOT TARGET ${target})
            continue()
        endif()
        get_target_property(folder ${target} SOURCE_DIR)
        get_target_property(sources ${target} SOURCES)
        foreach(source IN LISTS sources)
            cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder} NORMALIZE)
            list(APPEND all_sources ${source})
        endforeach()
        target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
        target_compile_definitions(${name} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
        target_compile_options(${name} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_OPTIONS>)
        file(APPEND ${joined_list} "/${target}.dir/\n")
    endforeach()
    list(REMOVE_DUPLICATES all_sources)
    target_sources(${name} PRIVATE ${all_sources})
    target_compile_features(${name} PRIVATE cxx_std_20)
    target_compile_definitions(${name} PRIVATE ${entry}=INSTEP_SOURCE_ID)
    set_target_properties(${name} PROPERTIES UNITY_BUILD_UNIQUE_ID INSTEP_SOURCE_ID)
endfunction()

instep_lint_together(lint_examples main ball service sumo sumo_test shove tutorial_rewind tutorial_own_loop)
instep_lint_together(lint_games main instep_page instep_football instep brawler_game brawler brawler_test)
instep_lint_together(lint_tools main app_test_games app_test_plugin instep_figures avalanche strategy)
instep_lint_together(lint_frozen main instep_frozen instep_frozen_folders instep_freeze instep_checker)
instep_lint_together(lint_fuzzers LLVMFuzzerTestOneInput
    fuzz_packet fuzz_relay fuzz_replay fuzz_report fuzz_snapshot fuzz_viewer instep_packet_corpus)

# A renamed main may not end without a value. The other builds compile all of these, and do warn.
target_compile_options(lint_examples PRIVATE -Wno-return-type)
target_compile_options(lint_games PRIVATE -Wno-return-type)
