# Defines Kordis::io, and Kordis::pictures if stb is there too. KordisTargets.cmake includes this.

macro(kordis_define_io imported)
  find_package(ZLIB QUIET)
  find_package(ICU QUIET COMPONENTS uc data)
  find_package(pugixml QUIET)
  find_package(nlohmann_json QUIET)
  find_package(tomlplusplus QUIET)
  find_path(KORDIS_STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb)
  if(ZLIB_FOUND AND ICU_FOUND AND pugixml_FOUND AND nlohmann_json_FOUND AND tomlplusplus_FOUND)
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
    # Programs that draw and link only Kordis::io were released, so it passes on an stb that is there.
    set(kordis_stb "")
    if(KORDIS_STB_INCLUDE_DIR)
      set(kordis_stb INCLUDE ${KORDIS_STB_INCLUDE_DIR})
    endif()
    kordis_add_target(io "${imported}" ${kordis_metis} ${kordis_compressors} ${kordis_stb}
                      LINK Kordis::kordis ZLIB::ZLIB ICU::uc ICU::data pugixml::pugixml nlohmann_json::nlohmann_json
                           tomlplusplus::tomlplusplus)
    list(APPEND kordis_components io)
    if(KORDIS_STB_INCLUDE_DIR)
      kordis_add_target(pictures "${imported}" ${kordis_stb} LINK Kordis::io)
      list(APPEND kordis_components pictures)
    endif()
  else()
    kordis_absent(IO "zlib, ICU, pugixml, nlohmann-json and toml++")
  endif()
endmacro()
