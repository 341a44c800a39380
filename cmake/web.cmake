# Builds the dashboard from web/ with npm, in the build folder, and makes `web_source`, which holds its files.
find_program(NPM npm REQUIRED)
set(web ${CMAKE_BINARY_DIR}/web)
set(web_source ${CMAKE_BINARY_DIR}/generated/web_assets.cpp)
file(GLOB_RECURSE web_files CONFIGURE_DEPENDS web/src/* web/public/*)
file(GLOB web_settings CONFIGURE_DEPENDS LIST_DIRECTORIES false web/*)
set(manifests ${CMAKE_SOURCE_DIR}/web/package.json ${CMAKE_SOURCE_DIR}/web/package-lock.json
  ${CMAKE_SOURCE_DIR}/web/.npmrc)

file(MAKE_DIRECTORY ${web})
add_custom_command(OUTPUT ${web}/installed DEPENDS ${manifests} WORKING_DIRECTORY ${web} VERBATIM
  COMMENT "Installing the dashboard's packages"
  COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
  COMMAND ${NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch installed)
add_custom_command(OUTPUT ${web_source} WORKING_DIRECTORY ${web} VERBATIM
  DEPENDS ${web}/installed ${web_files} ${web_settings} cmake/embed_web.cmake
  COMMENT "Building the dashboard"
  COMMAND ${CMAKE_COMMAND} -E rm -rf src public dist
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_SOURCE_DIR}/web/src src
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_SOURCE_DIR}/web/public public
  COMMAND ${CMAKE_COMMAND} -E copy ${web_settings} .
  COMMAND ${NPM} run --silent build
  COMMAND ${CMAKE_COMMAND} -DFROM=${web}/dist -DTO=${web_source} -P ${CMAKE_SOURCE_DIR}/cmake/embed_web.cmake)
add_custom_target(ferry_web DEPENDS ${web_source})
