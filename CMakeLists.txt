cmake_minimum_required(VERSION 3.25)
project(RecordLens VERSION 0.1.0 LANGUAGES CXX)

option(RECORDLENS_WINDOW "Build the desktop application as well as rlens" ON)
option(RECORDLENS_TESTS "Build the tests" ON)
option(RECORDLENS_WERROR "Treat compiler warnings as errors" OFF)
set(RECORDLENS_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize names them")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # there are none, and scanning rules out unity builds
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # for libraries outside the system's folders
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(RECORDLENS_SANITIZE)
  add_compile_options(-fsanitize=${RECORDLENS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RECORDLENS_SANITIZE})
  add_compile_definitions(RECORDLENS_SANITIZED)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(resources)
add_subdirectory(core)
if(RECORDLENS_WINDOW)
  add_subdirectory(ui)
endif()
add_subdirectory(app)
add_subdirectory(packaging)
if(RECORDLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
