cmake_minimum_required(VERSION 3.25)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "")

project(ferry VERSION 0.1.0 LANGUAGES CXX)

option(FERRY_TESTS "Build the C++ tests and the packing benchmark" OFF)
option(FERRY_SANITIZE "Build with ASan and UBSan" OFF)
option(FERRY_FUZZ "Build the fuzzer (needs clang)" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# g++ 12 sees overlaps that are not there in std::string's operator+, hence -Wno-restrict.
# clang reports the deprecated calls inside g++'s own library.
add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers
  $<IF:$<CXX_COMPILER_ID:GNU>,-Wno-restrict,-Wno-deprecated-declarations> -ffunction-sections -fdata-sections)
find_program(MOLD mold)
if(APPLE)
  add_compile_definitions(st_mtim=st_mtimespec st_ctim=st_ctimespec st_atim=st_atimespec)
elseif(MOLD AND NOT FERRY_FUZZ AND NOT CMAKE_CROSSCOMPILING)
  add_link_options(-fuse-ld=mold)
endif()

include(cmake/preload.cmake)

if(FERRY_SANITIZE OR FERRY_FUZZ)
  add_compile_options($<IF:$<BOOL:${FERRY_FUZZ}>,-O1,-Og> -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
    -D_GLIBCXX_ASSERTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  add_link_options(-fsanitize=address,undefined)
endif()
if(FERRY_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}/src src/*.sh src/*.txt)
list(FILTER embedded EXCLUDE REGEX "^software/")
foreach(file IN LISTS embedded)
  set(literal ${CMAKE_BINARY_DIR}/generated/${file}.inc)
  add_custom_command(OUTPUT ${literal} DEPENDS src/${file} cmake/embed.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFROM=${CMAKE_SOURCE_DIR}/src/${file} -DTO=${literal}
            -P ${CMAKE_SOURCE_DIR}/cmake/embed.cmake)
  list(APPEND literals ${literal})
endforeach()
function(embed_folder name folder)
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  set(literal ${CMAKE_BINARY_DIR}/generated/${name}.inc)
  add_custom_command(OUTPUT ${literal} DEPENDS ${files} cmake/embed_folder.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFROM=${CMAKE_SOURCE_DIR}/${folder} "-DFILES=${files}" -DTO=${literal}
            -P ${CMAKE_SOURCE_DIR}/cmake/embed_folder.cmake)
  set(literals ${literals} ${literal} PARENT_SCOPE)
endfunction()
embed_folder(sites sites *.toml)
embed_folder(software src/software *.R *.sh *.toml *.txt)
embed_folder(r_package r/R checkpoint.R)
add_custom_target(ferry_generated DEPENDS ${literals})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/((cli|web|client|preload)/[^/]*|util/platform_(linux|posix).cpp)$")
add_library(ferry_core STATIC ${sources} src/util/platform_$<IF:$<PLATFORM_ID:Linux>,linux,posix>.cpp)
add_dependencies(ferry_core ferry_generated)
target_include_directories(ferry_core PUBLIC src ${CMAKE_BINARY_DIR}/generated)
function(link_archives target)
  foreach(name IN LISTS ARGN)
    find_library(archive_${name} lib${name}.a REQUIRED)
    target_link_libraries(${target} PUBLIC ${archive_${name}})
  endforeach()
endfunction()
link_archives(ferry_core xxhash pugixml expat minizip sqlite3 z
  absl_time absl_time_zone absl_civil_time absl_strings absl_strings_internal absl_int128 absl_raw_logging_internal
  absl_throw_delegate absl_raw_hash_set)
target_compile_definitions(ferry_core PUBLIC FERRY_VERSION="${PROJECT_VERSION}")

# No C++ test calls these, so the tests build without them.
file(GLOB front CONFIGURE_DEPENDS src/cli/*.cpp src/web/*.cpp src/client/*.cpp)
include(cmake/web.cmake)
add_library(ferry_front OBJECT ${front} ${web_source})
add_dependencies(ferry_front ferry_web)
target_link_libraries(ferry_front PUBLIC ferry_core)
link_archives(ferry_front event_extra event_core)
if(LINUX AND NOT FERRY_SANITIZE AND NOT FERRY_FUZZ)
  target_link_options(ferry_front INTERFACE -static -Wl,--gc-sections)
endif()
add_executable(ferry)
target_link_libraries(ferry PRIVATE ferry_front)

# The program as other systems get it, to be tested on Linux. Its seam hides the one in ferry_core.
add_executable(ferry_posix EXCLUDE_FROM_ALL src/util/platform_posix.cpp)
target_link_libraries(ferry_posix PRIVATE ferry_front)

if(FERRY_TESTS OR FERRY_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
