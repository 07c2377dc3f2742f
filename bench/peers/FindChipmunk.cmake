# Declares Chipmunk::Chipmunk.
include(InstepFindLibrary)
instep_find_library(Chipmunk chipmunk/chipmunk.h chipmunk libchipmunk-dev)
