file(GLOB library_sources CONFIGURE_DEPENDS lib/*.c lib/compare/*.c)
add_library(libblurd SHARED ${library_sources})
target_include_directories(libblurd
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# The comparison's loops over pixels are left to the compiler to vectorise.
set_source_files_properties(lib/compare/changes.c lib/compare/compare.c PROPERTIES COMPILE_OPTIONS -O3)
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
    PUBLIC_HEADER "include/blurd.h;include/blurd_gl.h"
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/lib/libblurd.map)

add_subdirectory(examples)
add_subdirectory(plugins)
add_subdirectory(programs)

# Debian has one folder for all versions of Python, and other systems one for each.
set(python_folder lib/python3/dist-packages)
if(NOT EXISTS /etc/debian_version)
    find_package(Python3 QUIET)
    if(Python3_FOUND)
        set(python_folder lib/python${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR}/site-packages)
    endif()
endif()
install(DIRECTORY python/blurd DESTINATION ${python_folder} COMPONENT python PATTERN __pycache__ EXCLUDE)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
install(TARGETS libblurd EXPORT blurd LIBRARY COMPONENT library NAMELINK_COMPONENT development
    PUBLIC_HEADER COMPONENT development INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/blurd)
write_basic_package_version_file(blurd-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT blurd NAMESPACE blurd:: FILE blurd-config.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/blurd-config-version.cmake DESTINATION ${package_folder})

# The paths are relative to blurd.pc itself, so that they hold wherever the tree is installed.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(lib/blurd.pc.in blurd.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/blurd.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
