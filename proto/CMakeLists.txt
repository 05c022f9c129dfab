pkg_check_modules(protobuf_c REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)

add_protobuf_library(messages blurd.proto)

add_library(proto STATIC address.c channel.c encoders.c fourcc.c)
target_include_directories(proto PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(proto PUBLIC messages PRIVATE strict)

add_library(test_card STATIC methods.c test_card.c)
target_include_directories(test_card PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_card PRIVATE m strict)

install(FILES blurd.proto DESTINATION ${CMAKE_INSTALL_DATADIR}/blurd COMPONENT development)
