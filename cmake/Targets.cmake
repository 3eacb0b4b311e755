# Gives `target` the project's warnings and every source in and below the listed folders.
#
# In a unity build each listed folder is one translation unit, so that Qt's and the library's headers are parsed once per
# folder, by the compiler and by clang-tidy alike. File-local names must therefore differ within a folder.
function(recordlens_sources target)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
    target_sources(${target} PRIVATE ${sources})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE QT_NO_KEYWORDS RECORDLENS_VERSION="${PROJECT_VERSION}")
  # Tensors are indexed with signed numbers, as padding lies at negative places, and designated initializers leave
  # fields out on purpose. GCC takes a unity build's sources for headers, and then
  # objects to their file-local types; and GCC 12 sees overlaps that are not there in std::string (its bug 105329).
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage;-Wno-restrict>"
    $<$<BOOL:${RECORDLENS_WERROR}>:-Werror>)
  # Qt needs -fPIC, under which GCC inlines no exported function, in case another library replaces it.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
endfunction()

# A library of the code that protoc writes for the files that follow. It is neither linted nor held to the project's warnings.
function(recordlens_proto_library target)
  add_library(${target} STATIC ${ARGN})
  protobuf_generate(TARGET ${target} APPEND_PATH)
  target_include_directories(${target} SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
endfunction()
