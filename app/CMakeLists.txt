add_executable(rlens)
recordlens_sources(rlens cli)
target_link_libraries(rlens PRIVATE recordlens_core CLI11::CLI11)

if(RECORDLENS_WINDOW)
  add_executable(recordlens)
  recordlens_sources(recordlens desktop)
  target_link_libraries(recordlens PRIVATE recordlens_ui)
endif()
