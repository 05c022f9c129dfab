pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)

file(GLOB library_sources CONFIGURE_DEPENDS lib/*.c)
add_library(libblurd SHARED ${library_sources})
target_include_directories(libblurd
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(libblurd PRIVATE proto strict)
file(RELATIVE_PATH lib_to_bin ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(libblurd PRIVATE LIBRARY_TO_PROGRAMS="${lib_to_bin}")
target_link_options(libblurd PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/lib/libblurd.map LINKER:--as-needed)
set_target_properties(libblurd PROPERTIES
    OUTPUT_NAME blurd
    EXPORT_NAME blurd
    VERSION ${PROJECT_VERSION}
    SOVERSION 0
    PUBLIC_HEADER include/blurd.h
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/lib/libblurd.map)

pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
# What blurctl and blurd-http share.
add_library(common STATIC common/json_text.c common/signing.c)
target_include_directories(common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(common PUBLIC PkgConfig::nettle PkgConfig::jansson PRIVATE strict)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/launch\\.c$")
add_library(commands OBJECT ${cli_sources})
target_include_directories(commands PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(commands PUBLIC libblurd common test_card m strict)
add_executable(blurctl cli/launch.c)
target_link_libraries(blurctl PRIVATE commands)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(blurctl PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})

optional_part(VIDEO "blurctl video" MODULES libavformat>=59 libavcodec libavfilter libavutil libswscale)
if(HAVE_VIDEO)
    file(GLOB video_sources CONFIGURE_DEPENDS video/*.c)
    add_executable(blurd-video ${video_sources})
    target_link_libraries(blurd-video PRIVATE commands PkgConfig::VIDEO)
    add_to_part(VIDEO blurd-video)
    set_target_properties(blurd-video PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
    install(TARGETS blurd-video COMPONENT video)
endif()

optional_part(FREI0R "the frei0r filters" MODULES frei0r)
if(HAVE_FREI0R)
    foreach(filter IN ITEMS motion_blur shake streak zoom spin gaussian frost)
        add_library(blurd_${filter} MODULE frei0r/plugin.c)
        target_include_directories(blurd_${filter} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
        target_compile_definitions(blurd_${filter} PRIVATE FILTER=FILTER_${filter})
        target_link_libraries(blurd_${filter} PRIVATE libblurd PkgConfig::FREI0R m strict)
        set_target_properties(blurd_${filter} PROPERTIES PREFIX "" INSTALL_RPATH $ORIGIN/../../${CMAKE_INSTALL_LIBDIR}
            LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/frei0r-1)
        add_to_part(FREI0R blurd_${filter})
        install(TARGETS blurd_${filter} DESTINATION lib/frei0r-1 COMPONENT frei0r)
    endforeach()
endif()

optional_part(HTTP "blurd-http" MODULES libmicrohttpd>=0.9.75 libcurl>=7.85)
if(HAVE_HTTP)
    file(GLOB http_sources CONFIGURE_DEPENDS http/*.c)
    add_executable(blurd-http ${http_sources})
    file(GLOB page_files CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
    embed_files(${CMAKE_CURRENT_BINARY_DIR}/generated/page_files.h page_files ${page_files}
        ${PROJECT_SOURCE_DIR}/docs/images/sample.png)
    target_include_directories(blurd-http SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
    target_include_directories(blurd-http PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(blurd-http PRIVATE libblurd common PkgConfig::HTTP strict)
    add_to_part(HTTP blurd-http)
    set_target_properties(blurd-http PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
    install(TARGETS blurd-http COMPONENT http)
    install(FILES http/haproxy.cfg DESTINATION ${CMAKE_INSTALL_DATADIR}/blurd COMPONENT http)
endif()

add_subdirectory(examples)
add_subdirectory(kwin)

# Debian has one folder for all versions of Python, and other systems one for each.
set(python_folder lib/python3/dist-packages)
if(NOT EXISTS /etc/debian_version)
    find_package(Python3 QUIET)
    if(Python3_FOUND)
        set(python_folder lib/python${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR}/site-packages)
    endif()
endif()
install(DIRECTORY python/blurd DESTINATION ${python_folder} COMPONENT python PATTERN __pycache__ EXCLUDE)
install(TARGETS blurctl COMPONENT blurd)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
install(TARGETS libblurd EXPORT blurd LIBRARY COMPONENT library NAMELINK_COMPONENT development
    PUBLIC_HEADER COMPONENT development INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/blurd)
write_basic_package_version_file(blurd-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT blurd NAMESPACE blurd:: FILE blurd-config.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/blurd-config-version.cmake DESTINATION ${package_folder})

# Relative to the file itself, so that it holds wherever the tree is installed.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(lib/blurd.pc.in blurd.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/blurd.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
