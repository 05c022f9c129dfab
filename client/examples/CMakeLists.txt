add_executable(blur-file blur_file.c)
target_link_libraries(blur-file PRIVATE libblurd strict)

optional_part(TEXTURE_EXAMPLE "the example blur-texture" MODULES gbm)
if(HAVE_TEXTURE_EXAMPLE)
    add_executable(blur-texture blur_texture.c)
    target_link_libraries(blur-texture PRIVATE libblurd PkgConfig::TEXTURE_EXAMPLE PkgConfig::gl strict)
    add_to_part(TEXTURE_EXAMPLE blur-texture)
endif()

# Each release of wlroots has a name of its own, and changes its interface.
pkg_search_module(release QUIET wlroots-0.18 wlroots-0.19 wlroots-0.20)
if(NOT release_FOUND)
    set(release_MODULE_NAME wlroots-0.18)
endif()
optional_part(WLROOTS_EXAMPLE "the example blur-compositor"
    MODULES ${release_MODULE_NAME} wayland-server wayland-protocols wayland-scanner pixman-1 libdrm)
if(NOT HAVE_WLROOTS_EXAMPLE)
    return()
endif()
pkg_get_variable(protocols wayland-protocols pkgdatadir)
pkg_get_variable(scanner wayland-scanner wayland_scanner)
add_custom_command(
    OUTPUT xdg-shell-protocol.h
    COMMAND ${scanner} server-header ${protocols}/stable/xdg-shell/xdg-shell.xml xdg-shell-protocol.h)
add_executable(blur-compositor
    compositor/effects.c compositor/main.c compositor/screen.c xdg-shell-protocol.h)
target_compile_definitions(blur-compositor PRIVATE WLR_USE_UNSTABLE)
target_include_directories(blur-compositor SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(blur-compositor PRIVATE libblurd PkgConfig::WLROOTS_EXAMPLE PkgConfig::gl m strict)
add_to_part(WLROOTS_EXAMPLE blur-compositor)
