pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv>=1.44)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET GLOBAL libsystemd)
pkg_check_modules(gl REQUIRED IMPORTED_TARGET GLOBAL egl glesv2)

# One library a folder, linked along the arrows of docs/architecture.md.
function(add_part name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
    list(FILTER sources EXCLUDE REGEX "/(codec/worker|cpu/kernels|cpu/velocity|cpu/flow|cpu/lens|cpu/displace)/[^/]*$")
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${name} PUBLIC ${ARGN} PRIVATE strict)
endfunction()

add_protobuf_library(codec_messages codec/codec.proto)
target_link_libraries(codec_messages PUBLIC messages)

add_part(base PkgConfig::systemd)
add_part(image base)
target_include_directories(image PUBLIC ${PROJECT_SOURCE_DIR})
add_part(plan image m)
add_part(effects plan)
add_part(cpu plan Threads::Threads)
add_part(gles plan PkgConfig::gl Threads::Threads)
add_part(codec image proto codec_messages PkgConfig::uv)
add_part(render effects gles cpu codec test_card)
add_part(server render proto)

function(add_kernels simd)
    set(name kernels_${simd})
    add_library(${name} OBJECT cpu/kernels/table.c cpu/kernels/fixed_table.c cpu/kernels/planes.c
        cpu/velocity/steps.c cpu/flow/steps.c cpu/lens/steps.c cpu/displace/steps.c)
    target_compile_definitions(${name} PRIVATE
        KERNELS_SYMBOL=${name} VELOCITY_SYMBOL=render_velocity_${simd} FLOW_SYMBOL=render_flow_${simd}
        LENS_SYMBOL=render_lens_${simd} DISPLACE_SYMBOL=render_displace_${simd}
        FIXED_KERNELS_SYMBOL=fixed_${name} PLANE_KERNELS_SYMBOL=plane_${name})
    target_compile_options(${name} PRIVATE -O2 -fno-math-errno -fno-trapping-math -ffp-contract=fast ${ARGN})
    # Describing the variables of unrolled loops would take half of their time to compile.
    target_compile_options(${name} PRIVATE $<$<CONFIG:RelWithDebInfo>:-g1>)
    if(BLURD_FUZZ)
        # Tracing their branches would only slow the search.
        target_compile_options(${name} PRIVATE -fno-sanitize=fuzzer-no-link)
    endif()
    target_link_libraries(${name} PRIVATE plan strict)
    target_sources(cpu PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()
set_source_files_properties(cpu/kernels/planes.c PROPERTIES COMPILE_OPTIONS -O3)
add_kernels(portable)
if(BLURD_WIDE_SIMD AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    target_compile_definitions(cpu PRIVATE HAS_WIDE_KERNELS)
    add_kernels(avx2 -mavx2 -mfma -mf16c)
    add_kernels(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mf16c)
endif()

file(GLOB_RECURSE shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
embed_shaders(gles ${PROJECT_SOURCE_DIR}/shaders ${shaders})

add_executable(blurd main.c)
target_link_libraries(blurd PRIVATE server strict)
install(TARGETS blurd COMPONENT blurd)

optional_part(CODEC "blurd-codec, for image files" CXX
    MODULES vips>=8.13 libseccomp lcms2 libexif libjpeg libheif>=1.13 libtiff-4 zlib OpenEXR>=3.1
        libjxl>=0.7 librsvg-2.0>=2.52 fontconfig)
if(HAVE_CODEC)
    pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET GLOBAL libseccomp)
    add_library(confine STATIC codec/worker/confine.c)
    target_link_libraries(confine PUBLIC base PRIVATE PkgConfig::seccomp strict)
    file(GLOB worker_sources CONFIGURE_DEPENDS codec/worker/*.c codec/worker/*.cpp)
    list(FILTER worker_sources EXCLUDE REGEX "/confine\\.c$")
    add_executable(blurd-codec ${worker_sources})
    target_link_libraries(blurd-codec PRIVATE confine image proto codec_messages PkgConfig::CODEC m strict)
    add_to_part(CODEC blurd-codec)
    install(TARGETS blurd-codec COMPONENT codec)
endif()
