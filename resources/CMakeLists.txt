# Generated code, kept apart so that it is neither linted nor held to the project's warnings.
protobuf_generate_cpp(proto_sources proto_headers proto/label_map.proto)
add_library(recordlens_resources STATIC ${proto_sources})
target_include_directories(recordlens_resources SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(recordlens_resources PUBLIC protobuf::libprotobuf Qt6::Core)
set_target_properties(recordlens_resources PROPERTIES UNITY_BUILD OFF)
qt_add_resources(recordlens_resources layouts PREFIX / FILES layouts/known.json report/report.css)
