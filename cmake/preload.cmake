# Builds the libraries that tasks load into their own programs, and adds their bytes to `literals`.
# So they have no sanitizer, and name no version of the C library. Only Linux uses them.
foreach(name divert steady_heap unshare warm)
  set(literal ${CMAKE_BINARY_DIR}/generated/${name}.so.inc)
  if(NOT LINUX)
    file(CONFIGURE OUTPUT ${literal} CONTENT "0\n")
    continue()
  endif()
  add_library(ferry_${name} MODULE src/preload/${name}.cpp)
  target_compile_options(ferry_${name} PRIVATE -O2 -fno-exceptions -fno-rtti -fno-stack-protector -fno-threadsafe-statics
    -U_FORTIFY_SOURCE $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},aarch64>:-mno-outline-atomics>)
  target_link_options(ferry_${name} PRIVATE -nostdlib -s -Wl,--no-as-needed,--hash-style=both,-z,nodelete -l:libdl.so.2)
  add_custom_command(OUTPUT ${literal} DEPENDS ferry_${name} cmake/embed_bytes.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFROM=$<TARGET_FILE:ferry_${name}> -DTO=${literal}
            -P ${CMAKE_SOURCE_DIR}/cmake/embed_bytes.cmake)
  list(APPEND literals ${literal})
endforeach()
