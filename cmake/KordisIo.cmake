# Finds what files and pictures need. KordisTargets.cmake includes this.

macro(kordis_define_io imported)
  find_package(ZLIB QUIET)
  find_package(pugixml QUIET)
  find_package(nlohmann_json QUIET)
  find_package(tomlplusplus QUIET)
  find_path(KORDIS_STB_INCLUDE_DIR stb_easy_font.h PATH_SUFFIXES stb)
  if(ZLIB_FOUND AND pugixml_FOUND AND nlohmann_json_FOUND AND tomlplusplus_FOUND AND KORDIS_STB_INCLUDE_DIR)
    # VTU files with other compressors than zlib.
    set(kordis_compressors "")
    foreach(kordis_name lz4 lzma)
      string(TOUPPER ${kordis_name} kordis_upper)
      find_path(KORDIS_${kordis_upper}_INCLUDE_DIR ${kordis_name}.h)
      find_library(KORDIS_${kordis_upper}_LIBRARY ${kordis_name})
      if(KORDIS_${kordis_upper}_INCLUDE_DIR AND KORDIS_${kordis_upper}_LIBRARY)
        list(APPEND kordis_compressors LINK ${KORDIS_${kordis_upper}_LIBRARY}
             INCLUDE ${KORDIS_${kordis_upper}_INCLUDE_DIR} DEFINE KORDIS_HAVE_${kordis_upper})
      endif()
    endforeach()
    kordis_add_target(io "${imported}" ${kordis_metis} ${kordis_compressors} INCLUDE ${KORDIS_STB_INCLUDE_DIR}
                      LINK Kordis::kordis ZLIB::ZLIB pugixml::pugixml nlohmann_json::nlohmann_json
                           tomlplusplus::tomlplusplus)
    list(APPEND kordis_components io)
  else()
    kordis_absent(IO "zlib, pugixml, nlohmann-json, toml++ and stb")
  endif()
endmacro()
