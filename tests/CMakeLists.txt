set(fuzz_targets fuzz/targets.cpp fuzz/scheduler_targets.cpp fuzz/usage_targets.cpp)
if(FERRY_FUZZ)
  add_executable(ferry_fuzz fuzz/fuzz.cpp ${fuzz_targets})
  target_include_directories(ferry_fuzz PRIVATE .)
  target_link_libraries(ferry_fuzz PRIVATE ferry_core)
  target_link_options(ferry_fuzz PRIVATE -fsanitize=fuzzer)
  set_target_properties(ferry_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
  return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

file(GLOB simulator CONFIGURE_DEPENDS sim/*.cpp)
list(FILTER simulator EXCLUDE REGEX "/main.cpp$")
add_library(ferry_simulator STATIC ${simulator})
target_include_directories(ferry_simulator PUBLIC .)
target_link_libraries(ferry_simulator PUBLIC ferry_core)

add_executable(ferry_sim sim/main.cpp)
target_link_libraries(ferry_sim PRIVATE ferry_simulator)
add_executable(ferry_packing_bench ../bench/packing.cpp)
target_link_libraries(ferry_packing_bench PRIVATE ferry_simulator)

add_library(ferry_fuzz_entry OBJECT EXCLUDE_FROM_ALL fuzz/fuzz.cpp) # gives clang-tidy its command
target_link_libraries(ferry_fuzz_entry PRIVATE ferry_simulator)

find_package(GTest REQUIRED)
include(GoogleTest)
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.cpp)
add_executable(ferry_tests ${unit_tests} ${fuzz_targets})
target_link_libraries(ferry_tests PRIVATE ferry_simulator GTest::gmock GTest::gtest_main)
target_compile_definitions(ferry_tests PRIVATE FERRY_SOURCE_DIR="${CMAKE_SOURCE_DIR}")
target_compile_options(ferry_tests PRIVATE -O0 -Wno-sign-compare) # unoptimised, they compile in half the time
gtest_discover_tests(ferry_tests DISCOVERY_TIMEOUT 60)
