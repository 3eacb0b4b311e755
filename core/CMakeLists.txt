# Each folder uses only those before it. The core never links QtWidgets.
add_library(recordlens_core STATIC)
recordlens_sources(recordlens_core
  base storage io container example tensor image layout dataset predictions vision vision/model vision/fit
  spec audit query edit workspace export formats report import demo)
target_compile_options(recordlens_core PRIVATE -fopenmp-simd)  # only the pragma, and no threads
target_link_libraries(recordlens_core
  PUBLIC Qt6::Core Qt6::Gui Threads::Threads fmt::fmt tl::expected nlohmann_json::nlohmann_json protobuf::libprotobuf
  PRIVATE recordlens_resources PkgConfig::ISAL PkgConfig::RE2 PkgConfig::XXHASH ZLIB::ZLIB JPEG::JPEG PNG::PNG
    yaml-cpp::yaml-cpp Eigen3::Eigen DNNL::dnnl CURL::libcurl OpenSSL::Crypto
    PkgConfig::ARRAY_RECORD_CODECS ${HIGHWAYHASH_LIBRARY} ${CMAKE_DL_LIBS})
