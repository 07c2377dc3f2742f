# Compiles fields.cpp with one field type after another. Needs COMPILER and ROOT.

function(compile_with type result_name output_name)
    execute_process(
        COMMAND ${COMPILER} -std=c++20 -fsyntax-only -I${ROOT}/core/include -I${ROOT}/replay/include
            "-DFIELD_TYPE=${type}" ${ARGN} ${CMAKE_CURRENT_LIST_DIR}/fields.cpp
        RESULT_VARIABLE result OUTPUT_VARIABLE output ERROR_VARIABLE output)
    set(${result_name} ${result} PARENT_SCOPE)
    set(${output_name} "${output}" PARENT_SCOPE)
endfunction()

function(expect_refusal type reason)
    compile_with("${type}" result output ${ARGN})
    if(result EQUAL 0 OR NOT output MATCHES "error[^\n]*instep: [^\n]*${reason}")
        message(SEND_ERROR "${type} was not refused with \"${reason}\":\n${output}")
    endif()
endfunction()

compile_with("std::int32_t" result output -DAS_INPUT)
if(NOT result EQUAL 0)
    message(FATAL_ERROR "a sound field does not compile:\n${output}")
endif()

expect_refusal("float" "floating point rounds differently")
expect_refusal("std::vector<std::optional<double>>" "floating point rounds differently")
expect_refusal("char" "the sign of char")
expect_refusal("int*" "an address means nothing")
expect_refusal("std::shared_ptr<int>" "an address means nothing")
expect_refusal("std::unordered_set<int>" "an unordered container's order differs")
expect_refusal("LooseEnum" "give it an underlying type")
expect_refusal("Unlisted" "does not list its fields")
expect_refusal("std::string" "an Input has a fixed size" -DAS_INPUT)
expect_refusal("bool" "write 0.5_fx" "-DEXPRESSION=instep::Vec2{} * 0.5")

foreach(members IN ITEMS "cache,field" "field" "field,field")
    compile_with("bool" result output "-DMEMBERS=${members}")
    if(members STREQUAL "cache,field" AND NOT result EQUAL 0)
        message(SEND_ERROR "a whole list of members does not compile:\n${output}")
    elseif(NOT members STREQUAL "cache,field" AND (result EQUAL 0 OR NOT output MATCHES "INSTEP_FIELDS|LIST_EXPANDED"))
        message(SEND_ERROR "the members ${members} were not refused:\n${output}")
    endif()
endforeach()
