# The target osre::osre, for FetchContent and add_subdirectory. It links the static library that cargo builds.
cmake_minimum_required(VERSION 3.21)
project(osre LANGUAGES C)

find_program(OSRE_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
find_package(Threads REQUIRED)
set(OSRE_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds osre")
set(release "${OSRE_CARGO_TARGET_DIR}/release")

# This runs on every build; cargo knows whether there is anything to do.
add_custom_target(osre_cargo ALL
  COMMAND "${OSRE_CARGO}" build --release --locked --target-dir "${OSRE_CARGO_TARGET_DIR}"
  BYPRODUCTS "${release}/libosre.a"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

add_library(osre INTERFACE)
add_library(osre::osre ALIAS osre)
add_dependencies(osre osre_cargo)
target_include_directories(osre SYSTEM INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_compile_features(osre INTERFACE cxx_std_17)
target_link_libraries(osre INTERFACE "${release}/libosre.a" Threads::Threads ${CMAKE_DL_LIBS} m)

if(PROJECT_IS_TOP_LEVEL)
  install(CODE "execute_process(
    COMMAND \"${CMAKE_COMMAND}\" -E env \"CC=${CMAKE_C_COMPILER}\"
      sh \"${PROJECT_SOURCE_DIR}/packaging/install.sh\" \"${release}\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\"
    COMMAND_ERROR_IS_FATAL ANY)")
endif()
