# What is installed beside the programs, and the Debian packages of it all.

install(FILES ../systemd/system/blurd.service ../systemd/system/blurd.socket
    DESTINATION lib/systemd/system COMPONENT blurd)
install(DIRECTORY ../systemd/user DESTINATION lib/systemd COMPONENT blurd)
foreach(manager IN ITEMS system user)
    install(FILES ../systemd/blurd-nvidia.service DESTINATION lib/systemd/${manager} COMPONENT blurd)
endforeach()
install(FILES ../systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME blurd.conf COMPONENT blurd)
install(FILES blurctl.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
    RENAME blurctl COMPONENT blurd)
# The manual, and each file that it links to, lie as they do in the checkout, so its links hold.
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT blurd
    FILES_MATCHING REGEX "\\.(md|jpg|png|svg|webp)$")
install(DIRECTORY ../client/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/client COMPONENT blurd
    FILES_MATCHING REGEX "\\.[ch]$")
foreach(file IN ITEMS README.md CHANGELOG.md LICENSE proto/blurd.proto client/include/blurd.h
        client/include/blurd_gl.h client/programs/http/haproxy.cfg)
    cmake_path(GET file PARENT_PATH folder)
    install(FILES ../${file} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder} COMPONENT blurd)
endforeach()
install(FILES ../LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT blurd)
if(HAVE_HTTP)
    install(FILES ../systemd/system/blurd-http.service DESTINATION lib/systemd/system COMPONENT http)
endif()

# A man page is its program's --help. Any further argument is a command of that program.
function(add_man_page program component summary)
    string(JOIN - page ${program} ${ARGN})
    add_custom_command(OUTPUT ${page}.1 DEPENDS ${program} pages.h2m VERBATIM
        COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:${program}> named-as/${page}
        COMMAND ${HELP2MAN} --no-info --name=${summary} --version-string=${PROJECT_VERSION}
            --source=blurd "--help-option=${ARGN} --help"
            --include=${CMAKE_CURRENT_SOURCE_DIR}/pages.h2m --output=${page}.1 named-as/${page})
    add_custom_target(man-${page} DEPENDS ${page}.1)
    add_to_part(MAN man-${page})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
        COMPONENT ${component})
endfunction()

optional_part(MAN "the man pages")
find_program(HELP2MAN help2man)
if(HAVE_MAN AND CMAKE_CROSSCOMPILING)
    leave_out(MAN "making them runs the programs, which a cross build cannot")
elseif(HAVE_MAN AND NOT HELP2MAN)
    leave_out(MAN "they need help2man")
elseif(HAVE_MAN)
    # A page takes its title from the name that its program is run by.
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/named-as)
    add_man_page(blurd blurd "headless blur daemon")
    add_man_page(blurctl blurd "blur images through blurd")
    foreach(command IN ITEMS apply batch bench check compare identify effects flow formats info placeholder sequence sign stats stream variants video)
        add_man_page(blurctl blurd "the ${command} command" ${command})
    endforeach()
    if(HAVE_HTTP)
        add_man_page(blurd-http http "HTTP gateway to blurd")
    endif()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The blurd project" CACHE STRING "The packages' maintainer")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

macro(describe_package component name needs description)
    set(CPACK_DEBIAN_${component}_PACKAGE_NAME ${name})
    set(CPACK_DEBIAN_${component}_DESCRIPTION ${description})
    if(NOT "${needs}" STREQUAL "")
        set(CPACK_DEBIAN_${component}_PACKAGE_DEPENDS "${needs} (= ${PROJECT_VERSION})")
    endif()
endmacro()
describe_package(LIBRARY libblurd0 "" "The client library.")
describe_package(DEVELOPMENT libblurd-dev libblurd0 "The client library's header and build files.")
describe_package(BLURD blurd libblurd0 "The daemon and blurctl. Image files also need blurd-codec.")
describe_package(CODEC blurd-codec blurd "The confined worker that reads and writes image files.")
# Where libheif's codecs are plug-ins, Debian's libheif1 only recommends the one that writes AVIF.
if(CODEC_libheif_VERSION VERSION_GREATER_EQUAL 1.16)
    string(APPEND CPACK_DEBIAN_CODEC_PACKAGE_DEPENDS ", libheif-plugin-aomenc, libheif-plugin-libde265")
endif()
describe_package(HTTP blurd-http blurd-codec "The HTTP gateway.")
describe_package(VIDEO blurd-video blurd "What blurctl video runs, on FFmpeg's libraries.")
describe_package(FREI0R frei0r-blurd blurd "Filters for Kdenlive, Shotcut and ffmpeg.")
describe_package(PYTHON python3-blurd blurd "The Python package.")
string(APPEND CPACK_DEBIAN_PYTHON_PACKAGE_DEPENDS ", python3 (>= 3.10), python3-numpy")
describe_package(KWIN kwin-effect-blurd blurd "Motion blur and shake for KWin.")
# KWin 6 loads only plug-ins that were built for its very version.
if(HAVE_KWIN AND KWIN_BUILT_FOR VERSION_GREATER_EQUAL 6)
    string(APPEND CPACK_DEBIAN_KWIN_PACKAGE_DEPENDS
        ", kwin-common (>= 4:${KWIN_BUILT_FOR}), kwin-common (<< 4:${KWIN_BUILT_FOR}.999)")
endif()
describe_package(WESTON weston-blurd blurd "Frost, glass and shake for Weston.")
string(APPEND CPACK_DEBIAN_WESTON_PACKAGE_DEPENDS ", weston (>= 14), weston (<< 15)")
set(CPACK_DEBIAN_BLURD_PACKAGE_SUGGESTS "blurd-codec, blurd-video")
set(CPACK_DEBIAN_BLURD_PACKAGE_CONTROL_EXTRA
    ${CMAKE_CURRENT_SOURCE_DIR}/blurd/postinst ${CMAKE_CURRENT_SOURCE_DIR}/blurd/prerm)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
