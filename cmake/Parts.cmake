# The optional parts. One that cannot be built is left out, with its reason, and the rest goes on.

set(BLURD_BROKEN "" CACHE STRING "Parts that failed to compile, which ./dev sets and clears")

function(leave_out part reason)
    set(HAVE_${part} FALSE CACHE INTERNAL "")
    set_property(GLOBAL APPEND PROPERTY left_out "${${part}_TITLE} (${reason})")
endfunction()

# optional_part(PART TITLE [CXX] [MODULES pkg-config-module...])
#
# Declares the option BLURD_PART. Sets HAVE_PART if that is on, the modules are installed, and with CXX
# a C++ compiler too. The modules are then the target PkgConfig::PART.
function(optional_part part title)
    cmake_parse_arguments(PARSE_ARGV 2 needs CXX "" MODULES)
    option(BLURD_${part} "Build ${title}" ON)
    set(${part}_TITLE ${title} CACHE INTERNAL "")
    set(HAVE_${part} TRUE CACHE INTERNAL "")
    set(missing "")
    if(needs_CXX AND NOT CMAKE_CXX_COMPILER_LOADED)
        list(APPEND missing "a C++ compiler")
    endif()
    foreach(module IN LISTS needs_MODULES)
        string(REGEX REPLACE "([<>]=?)" " \\1 " spaced ${module})
        execute_process(COMMAND ${PKG_CONFIG_EXECUTABLE} --exists ${spaced} RESULT_VARIABLE absent)
        if(absent)
            list(APPEND missing ${spaced})
        endif()
    endforeach()
    list(JOIN missing ", " missing)

    if(NOT BLURD_${part})
        leave_out(${part} "BLURD_${part} is off")
    elseif(part IN_LIST BLURD_BROKEN)
        leave_out(${part} "it fails to build here: see ${PROJECT_BINARY_DIR}/${part}.log")
    elseif(missing)
        leave_out(${part} "it needs ${missing}")
    elseif(needs_MODULES)
        pkg_check_modules(${part} QUIET REQUIRED IMPORTED_TARGET GLOBAL ${needs_MODULES})
    endif()
endfunction()

# Makes targets part of `programs`, and of the target part-PART, by which ./dev finds what is broken.
function(add_to_part part)
    if(NOT TARGET part-${part})
        add_custom_target(part-${part})
        add_dependencies(programs part-${part})
        set_property(GLOBAL APPEND PROPERTY parts ${part})
    endif()
    add_dependencies(part-${part} ${ARGN})
endfunction()

# Ends every build with a line that lists what was left out. ./dev reads the two files.
function(report_parts)
    get_property(parts GLOBAL PROPERTY parts)
    get_property(left_out GLOBAL PROPERTY left_out)
    list(JOIN parts " " parts)
    list(JOIN left_out "; " line)
    if(NOT line)
        set(line nothing)
    endif()
    file(WRITE ${PROJECT_BINARY_DIR}/parts.txt "${parts}\n")
    file(WRITE ${PROJECT_BINARY_DIR}/left-out.txt "Left out of this build: ${line}.\n")
    add_custom_command(TARGET programs POST_BUILD VERBATIM
        COMMAND ${CMAKE_COMMAND} -E cat ${PROJECT_BINARY_DIR}/left-out.txt)
endfunction()
