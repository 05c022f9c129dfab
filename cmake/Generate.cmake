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

# Adds NAME.c to the target, and NAME.h to its include path. The bytes stay out of the header, where
# clang-tidy would spend half a minute on them for each file that includes it.
function(add_generated target name header source)
    set(out ${CMAKE_CURRENT_BINARY_DIR}/generated)
    file(CONFIGURE OUTPUT ${out}/${name}.h CONTENT "#pragma once\n${header}")
    file(CONFIGURE OUTPUT ${out}/${name}.c CONTENT "#include \"${name}.h\"\n${source}")
    target_sources(${target} PRIVATE ${out}/${name}.c)
    target_include_directories(${target} SYSTEM PRIVATE ${out})
endfunction()

# Gives the target shaders.h, in which each shader FOLDER/NAME.EXT below the root is the string
# shader_FOLDER_NAME. The files that end in .h are only included by those.
function(embed_shaders target root)
    set(header "")
    set(text "")
    set(shaders ${ARGN})
    list(FILTER shaders EXCLUDE REGEX "\\.h$")
    foreach(file IN LISTS shaders)
        cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${root} OUTPUT_VARIABLE stem)
        cmake_path(REMOVE_EXTENSION stem)
        string(MAKE_C_IDENTIFIER ${stem} stem)
        read_shader(source ${root} ${file})
        string(HEX "${source}" bytes)
        string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
        string(APPEND header "extern const char shader_${stem}[];\n")
        string(APPEND text "const char shader_${stem}[] = \"${bytes}\";\n")
    endforeach()
    add_generated(${target} shaders "${header}" "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

# Gives the target TABLE.h, with a table of the files' names and bytes.
function(embed_files target table)
    list(LENGTH ARGN count)
    set(header "#include <stddef.h>\nextern const struct embedded { const char *name; const unsigned char *bytes; size_t size; } ${table}[${count}];\n")
    set(text "const struct embedded ${table}[] = {\n")
    foreach(file IN LISTS ARGN)
        cmake_path(GET file FILENAME name)
        file(SIZE ${file} size)
        file(READ ${file} bytes HEX)
        string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
        string(APPEND text "{\"${name}\", (const unsigned char[]){${bytes}}, ${size}},\n")
    endforeach()
    add_generated(${target} ${table} "${header}" "${text}};\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()
