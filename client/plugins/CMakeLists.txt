add_subdirectory(frei0r)
add_subdirectory(kwin)
add_subdirectory(weston)
