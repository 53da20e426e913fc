file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(spawnsan_core STATIC ${sources})
