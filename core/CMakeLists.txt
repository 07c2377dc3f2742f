instep_module(core)
target_compile_definitions(instep_core PRIVATE INSTEP_VERSION="${PROJECT_VERSION}")
