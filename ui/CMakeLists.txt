# Each folder uses only those before it.
add_library(recordlens_ui STATIC)
recordlens_sources(recordlens_ui theme document grid tensor volume canvas objects charts dialogs predictions vision spec
  panels window)
set_target_properties(recordlens_ui PROPERTIES AUTOMOC ON)
target_link_libraries(recordlens_ui PUBLIC recordlens_core Qt6::Widgets PRIVATE Qt6::Svg Qt6::DBus)

file(GLOB assets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg ${PROJECT_SOURCE_DIR}/resources/theme/*.qss)
qt_add_resources(recordlens_ui window PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${assets})
