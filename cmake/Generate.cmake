# Sources that are made at build time.

find_program(PROTOC protoc REQUIRED)
find_program(PROTOC_GEN_C protoc-gen-c REQUIRED)

# A static library of the C code for one .proto file.
function(add_protobuf_library target file)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file STEM stem)
    cmake_path(GET file PARENT_PATH folder)
    set(out ${CMAKE_CURRENT_BINARY_DIR}/generated)
    add_custom_command(
        OUTPUT ${out}/${stem}.pb-c.c ${out}/${stem}.pb-c.h
        COMMAND ${CMAKE_COMMAND} -E make_directory ${out}
        COMMAND ${PROTOC} --plugin=${PROTOC_GEN_C} --c_out=${out}
            -I${folder} -I${PROJECT_SOURCE_DIR}/proto ${file}
        DEPENDS ${file}
        VERBATIM)
    add_library(${target} STATIC ${out}/${stem}.pb-c.c)
    target_include_directories(${target} SYSTEM PUBLIC ${out})
    target_link_libraries(${target} PUBLIC PkgConfig::protobuf_c)
endfunction()

# A shader's text, with each #include "PATH" replaced by that file below the root.
function(read_shader result root file)
    file(READ ${file} text)
    while(text MATCHES "\n#include \"([^\"]+)\"")
        set(line "${CMAKE_MATCH_0}")
        file(READ ${root}/${CMAKE_MATCH_1} included)
        string(REPLACE "${line}" "\n${included}" text "${text}")
    endwhile()
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Writes a header in which each shader FOLDER/NAME.EXT below the root is the string
# shader_FOLDER_NAME. The files that end in .h are only included by those.
function(embed_shaders header root)
    set(text "#pragma once\n")
    set(shaders ${ARGN})
    list(FILTER shaders EXCLUDE REGEX "\\.h$")
    foreach(file IN LISTS shaders)
        cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${root} OUTPUT_VARIABLE stem)
        cmake_path(REMOVE_EXTENSION stem)
        string(MAKE_C_IDENTIFIER ${stem} stem)
        read_shader(source ${root} ${file})
        string(HEX "${source}" bytes)
        string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
        string(APPEND text "static const char shader_${stem}[] = {${bytes}0};\n")
    endforeach()
    file(CONFIGURE OUTPUT ${header} CONTENT "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

# Writes a header with a table of the files' names and bytes.
function(embed_files header table)
    set(text "#pragma once\nstatic const struct embedded { const char *name; const unsigned char *bytes; size_t size; } ${table}[] = {\n")
    foreach(file IN LISTS ARGN)
        cmake_path(GET file FILENAME name)
        file(SIZE ${file} size)
        file(READ ${file} bytes HEX)
        string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
        string(APPEND text "{\"${name}\", (const unsigned char[]){${bytes}}, ${size}},\n")
    endforeach()
    file(CONFIGURE OUTPUT ${header} CONTENT "${text}};\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()
