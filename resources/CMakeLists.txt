recordlens_proto_library(recordlens_resources proto/label_map.proto proto/pipeline.proto)
target_link_libraries(recordlens_resources PUBLIC Qt6::Core)
qt_add_resources(recordlens_resources layouts PREFIX / FILES layouts/known.json report/report.css)
