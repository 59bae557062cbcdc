# A user's project. It fetches osre from REPOSITORY if that is given, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES ${LANGUAGE})

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(osre GIT_REPOSITORY "${REPOSITORY}" GIT_TAG "${REVISION}")
  FetchContent_MakeAvailable(osre)
else()
  find_package(osre 0.1 REQUIRED)
endif()

# Lower than osre.hpp needs, so that the target must raise it.
set(CMAKE_CXX_STANDARD 11)
add_executable(program "${SOURCE}")
target_link_libraries(program PRIVATE osre::osre)
