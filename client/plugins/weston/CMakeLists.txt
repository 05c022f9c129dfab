optional_part(WESTON "the Weston module" MODULES weston>=14 weston<15 libweston-14 wayland-client wayland-server pixman-1 libdrm)
if(NOT HAVE_WESTON)
    return()
endif()

add_library(blurd-weston MODULE canvas.c link.c module.c offscreen.c panes.c screen.c settings.c sheet.c shm.c)
target_include_directories(blurd-weston PRIVATE ..)
target_link_libraries(blurd-weston PRIVATE libblurd PkgConfig::WESTON m strict)
set_target_properties(blurd-weston PROPERTIES PREFIX "" OUTPUT_NAME blurd INSTALL_RPATH $ORIGIN/..
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weston)
install(TARGETS blurd-weston DESTINATION ${CMAKE_INSTALL_LIBDIR}/weston COMPONENT weston)
add_to_part(WESTON blurd-weston)
