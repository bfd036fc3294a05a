if(NOT TARGET kordis_compiled_tissue_case)
  message(FATAL_ERROR "Kordis: the Python package needs zlib, ICU, pugixml, nlohmann-json, toml++ and stb")
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# build/python is a package that works in place.
set(package ${PROJECT_BINARY_DIR}/python/kordis)
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS kordis/*.py)
foreach(source IN LISTS sources ITEMS kordis/py.typed)
  configure_file(${source} ${package}/ COPYONLY)
endforeach()

nanobind_add_module(kordis_python NOMINSIZE NB_SUPPRESS_WARNINGS module.cpp cases.cpp kernels.cpp)
target_link_libraries(kordis_python PRIVATE kordis_bindings kordis_solvers kordis_compiled_tissue_case)
set_target_properties(kordis_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
kordis_optimise(1 module.cpp cases.cpp)
nanobind_add_stub(kordis_python_stub MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package} DEPENDS kordis_python)

if(SKBUILD)
  install(TARGETS kordis_python LIBRARY DESTINATION kordis)
  install(FILES ${package}/_core.pyi DESTINATION kordis)
endif()
