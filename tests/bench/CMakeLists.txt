enable_language(CXX)

# Debian ships OpenCV's CMake package only with all of its modules.
find_path(OPENCV_INCLUDE opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
find_library(OPENCV_IMGPROC opencv_imgproc REQUIRED)
find_library(OPENCV_VIDEO opencv_video REQUIRED)

pkg_check_modules(vips REQUIRED IMPORTED_TARGET vips)

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
add_executable(blurd-bench ${sources})
file(GLOB peer_shaders CONFIGURE_DEPENDS *.frag)
embed_shaders(blurd-bench ${CMAKE_CURRENT_SOURCE_DIR} ${peer_shaders})
target_include_directories(blurd-bench SYSTEM PRIVATE ${OPENCV_INCLUDE})
target_link_libraries(blurd-bench PRIVATE pictures gles proto PkgConfig::vips ${OPENCV_CORE} ${OPENCV_IMGPROC}
    ${OPENCV_VIDEO})
add_dependencies(blurd-bench programs)
target_compile_definitions(blurd-bench PRIVATE NPM_FOLDER="${PROJECT_BINARY_DIR}/npm-bench"
    PROGRAM_FOLDER="$<TARGET_FILE_DIR:blurd-bench>" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
