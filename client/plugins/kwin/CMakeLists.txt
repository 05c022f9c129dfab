optional_part(KWIN "the KWin effect" CXX MODULES epoxy)
if(NOT HAVE_KWIN)
    return()
endif()

find_package(ECM QUIET NO_MODULE)
list(APPEND CMAKE_MODULE_PATH ${ECM_MODULE_PATH})

# add_effect(FLAVOUR VERSION QT-MAJOR LIBRARY...): the plug-in for one KWin, named as its folder is.
function(add_effect flavour version qt)
    find_package(Qt${qt} REQUIRED COMPONENTS DBus Gui Widgets)
    set(target blurd-${flavour})
    add_library(${target} MODULE canvas.cpp effect.cpp governor.cpp link.cpp motion.cpp kwin${qt}.cpp)
    target_include_directories(${target} PRIVATE ..)
    string(REGEX MATCH "^([0-9]+)\\.([0-9]+)\\.([0-9]+)" version ${version})
    math(EXPR number "${CMAKE_MATCH_1} * 10000 + ${CMAKE_MATCH_2} * 100 + ${CMAKE_MATCH_3}")
    target_compile_definitions(${target} PRIVATE HOST_VERSION=${number}
        HOST_IS_X11_FORK=$<STREQUAL:${flavour},kwin-x11>)
    target_link_libraries(${target} PRIVATE libblurd Qt${qt}::DBus Qt${qt}::Gui KF${qt}::ConfigCore
        KF${qt}::CoreAddons KF${qt}::WindowSystem PkgConfig::KWIN ${ARGN} strict)

    # Qt looks only in its own folder of plug-ins, which each system puts in another place.
    get_target_property(qmake Qt${qt}::qmake IMPORTED_LOCATION)
    execute_process(COMMAND ${qmake} -query QT_INSTALL_PLUGINS OUTPUT_VARIABLE plugins
        OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX REPLACE "^/(usr/)?" "" destination ${plugins}/${flavour}/effects/plugins)
    file(RELATIVE_PATH to_library ${CMAKE_INSTALL_PREFIX}/${destination} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(${target} PROPERTIES AUTOMOC ON CXX_STANDARD 20 PREFIX "" OUTPUT_NAME blurd
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/plugins/${flavour}/effects/plugins
        INSTALL_RPATH $ORIGIN/${to_library})
    set_property(TARGET ${target} APPEND PROPERTY AUTOMOC_MACRO_NAMES KWIN_EFFECT_FACTORY_SUPPORTED_ENABLED)
    if(number GREATER_EQUAL 60600)
        set_target_properties(${target} PROPERTIES CXX_STANDARD 23)
    endif()
    install(TARGETS ${target} DESTINATION ${destination} COMPONENT kwin)
    add_to_part(KWIN ${target})
    set(KWIN_BUILT_FOR ${version} CACHE INTERNAL "")

    # The test's stand-in for an HDR screen is a plug-in too, for the KWin that runs on X11.
    if(BLURD_TESTS AND qt EQUAL 6 AND (flavour STREQUAL kwin-x11 OR number LESS 60400))
        add_library(hdr_screen MODULE ${PROJECT_SOURCE_DIR}/tests/faults/hdr_screen.cpp)
        target_link_libraries(hdr_screen PRIVATE ${ARGN})
        set_target_properties(hdr_screen PROPERTIES AUTOMOC ON AUTOMOC_MACRO_NAMES KWIN_EFFECT_FACTORY
            CXX_STANDARD 20 PREFIX ""
            LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/stand-ins/${flavour}/effects/plugins)
        add_to_part(KWIN hdr_screen)
    endif()
endfunction()

# From Plasma 6.4 on, kwin_x11 is a project of its own, with its own headers and plug-ins. Either
# package fails the whole configuration if it cannot find a helper that ECM provides.
set(packages KWin KWinX11)
set(flavours kwin kwin-x11)
foreach(package flavour IN ZIP_LISTS packages flavours)
    if(ECM_FOUND)
        find_package(${package} QUIET)
    endif()
    if(${package}_FOUND)
        add_effect(${flavour} ${${package}_VERSION} 6 ${package}::kwin)
    elseif(${package}_NOT_FOUND_MESSAGE)
        set(has_reason TRUE)
        string(REGEX REPLACE "[.\n].*" "" reason "${${package}_NOT_FOUND_MESSAGE}")
        set_property(GLOBAL APPEND PROPERTY left_out "the effect for ${package} (${reason})")
    endif()
endforeach()

if(NOT TARGET part-KWIN)
    find_package(KWinEffects QUIET)
    if(KWinEffects_FOUND)
        add_effect(kwin ${KWinEffects_VERSION} 5 kwineffects kwinglutils xcb)
    elseif(has_reason)
        set(HAVE_KWIN FALSE CACHE INTERNAL "")
    else()
        leave_out(KWIN "it needs KWin's headers and extra-cmake-modules")
    endif()
endif()
