cmake_minimum_required(VERSION 3.25)
project(rasterproof LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(RASTERPROOF_SANITIZE "Build natively with AddressSanitizer and UBSan" ON)
option(RASTERPROOF_FUZZ "Build natively with the coverage that libFuzzer needs" OFF)

# The libraries are header-only. Each is linked into the build tree on its own, because the rest of
# the host's include folder must stay hidden from Emscripten.
set(library_headers ${CMAKE_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${library_headers})
function(use_header_library package header)
  find_path(${package}_FOLDER ${header} PATHS /usr/include /usr/local/include /opt/homebrew/include
            NO_CMAKE_FIND_ROOT_PATH)
  if(NOT ${package}_FOLDER)
    message(FATAL_ERROR "Install ${package}, or put micromamba on PATH: ${header} was not found.")
  endif()
  string(REGEX MATCH "^[^/]+" top ${header})
  file(CREATE_LINK ${${package}_FOLDER}/${top} ${library_headers}/${top} SYMBOLIC)
endfunction()
use_header_library(glm glm/glm.hpp)
use_header_library(nlohmann_json nlohmann/json.hpp)
use_header_library(tinyobjloader tiny_obj_loader.h)

# Native and WASM builds must give the same bits, so nothing may be fused or reassociated.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow
                    -Wno-missing-field-initializers)
if(EMSCRIPTEN)
  # The same objects are linked twice, with threads and without.
  add_compile_options(-msimd128 -fwasm-exceptions -pthread)
  add_link_options(-msimd128 -fwasm-exceptions)
elseif(RASTERPROOF_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -Wno-psabi)
  add_link_options(${sanitizers})
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/cpp/(bench|fuzz|tests|wasm)/[^/]*$")
add_library(core STATIC ${core_sources})
target_include_directories(core PUBLIC cpp)
target_include_directories(core SYSTEM PUBLIC ${library_headers})
target_compile_definitions(core PUBLIC TINYOBJLOADER_USE_DOUBLE GLM_FORCE_PURE)

if(EMSCRIPTEN)
  file(GLOB linted_sources CONFIGURE_DEPENDS cpp/wasm/*.cpp)
  add_library(bindings OBJECT ${linted_sources})
  target_link_libraries(bindings PUBLIC core embind)
  target_link_options(bindings PUBLIC
    -O2 --no-entry -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web,worker -sFILESYSTEM=0
    -sDYNAMIC_EXECUTION=0 -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=1MB
    -sEXPORTED_RUNTIME_METHODS=getExceptionMessage,decrementExceptionRefcount,stackSave,stackRestore)

  add_executable(rasterproof-core)
  target_link_libraries(rasterproof-core PRIVATE bindings)
  target_link_options(rasterproof-core PRIVATE
    --emit-tsd=rasterproof-core.d.ts -sSINGLE_FILE -sINCOMING_MODULE_JS_API=printErr)

  add_executable(rasterproof-threads)
  target_link_libraries(rasterproof-threads PRIVATE bindings)
  target_link_options(rasterproof-threads PRIVATE
    -pthread -Wno-pthreads-mem-growth -sPTHREAD_POOL_SIZE=Module.helperThreads
    -sINCOMING_MODULE_JS_API=printErr,locateFile,mainScriptUrlOrBlob,instantiateWasm,wasmMemory)
  set(tidy_options --extra-arg=--target=wasm32-unknown-emscripten
                   --extra-arg=--sysroot=${EMSCRIPTEN_SYSROOT}
                   --extra-arg=-isystem${EMSCRIPTEN_SYSROOT}/include/c++/v1
                   --extra-arg=-isystem${EMSCRIPTEN_SYSROOT}/include/compat)
else()
  find_package(Threads REQUIRED)
  target_link_libraries(core PUBLIC Threads::Threads)
  find_package(GTest REQUIRED)
  file(GLOB test_sources CONFIGURE_DEPENDS cpp/tests/*.cpp)
  add_executable(rasterproof-tests ${test_sources})
  target_link_libraries(rasterproof-tests PRIVATE core GTest::gtest_main)
  target_compile_definitions(rasterproof-tests PRIVATE SCENES_FOLDER="${CMAKE_SOURCE_DIR}/scenes")

  add_executable(rasterproof-rays EXCLUDE_FROM_ALL cpp/bench/rays.cpp)
  target_link_libraries(rasterproof-rays PRIVATE core)
  # The pinned compiler knows nothing of the host's library folder, nor of the newer C library
  # that the host's Embree was linked against. An rpath there would load the host's libstdc++.
  find_library(EMBREE_LIBRARY embree3 PATHS /usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
  if(EMBREE_LIBRARY)
    use_header_library(embree embree3/rtcore.h)
    target_link_libraries(rasterproof-rays PRIVATE ${EMBREE_LIBRARY}
                          $<$<PLATFORM_ID:Linux>:-Wl,--allow-shlib-undefined>)
    set_target_properties(rasterproof-rays PROPERTIES SKIP_BUILD_RPATH ON)
    target_compile_definitions(rasterproof-rays PRIVATE RASTERPROOF_EMBREE)
  endif()

  add_executable(rasterproof-fuzz EXCLUDE_FROM_ALL cpp/fuzz/parsers.cpp)
  target_link_libraries(rasterproof-fuzz PRIVATE core -fsanitize=fuzzer)
  if(RASTERPROOF_FUZZ)
    target_compile_options(core PUBLIC -fsanitize=fuzzer-no-link)
  endif()
  file(GLOB program_sources CONFIGURE_DEPENDS cpp/bench/*.cpp cpp/fuzz/*.cpp)
  set(linted_sources ${core_sources} ${test_sources} ${program_sources})
endif()

# `tidy` runs clang-tidy on each source that changed, and on all of them when a header did.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS cpp/*.hpp)
foreach(source IN LISTS linted_sources)
  file(RELATIVE_PATH name ${CMAKE_SOURCE_DIR} ${source})
  string(MAKE_C_IDENTIFIER ${name} stamp)
  add_custom_command(OUTPUT ${stamp}.tidy
    COMMAND clang-tidy --quiet -p ${CMAKE_BINARY_DIR} --extra-arg=-fno-caret-diagnostics
            ${tidy_options} ${source}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}.tidy
    DEPENDS ${source} ${headers} ${CMAKE_SOURCE_DIR}/.clang-tidy
    COMMENT "clang-tidy ${name}" VERBATIM)
  list(APPEND stamps ${stamp}.tidy)
endforeach()
add_custom_target(tidy DEPENDS ${stamps})
