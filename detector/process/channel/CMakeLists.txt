# Linked into the spawnsan command, and into checked, profiled and witness programs.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(spawnsan_channel STATIC ${sources})
target_link_libraries(spawnsan_channel PUBLIC spawnsan_report)
