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
                    -Wno-missing-field-initializers -Wno-psabi)
if(EMSCRIPTEN)
  # The same objects are linked twice, with threads and without.
  add_compile_options(-msimd128 -fwasm-exceptions -pthread)
  # What is left out here would be compiled for nothing on a first build.
  add_link_options(-msimd128 -fwasm-exceptions -sSUPPORT_LONGJMP=0 -sAUTO_NATIVE_LIBRARIES=0)
elseif(RASTERPROOF_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()

include_directories(SYSTEM ${library_headers})
add_compile_definitions(TINYOBJLOADER_USE_DOUBLE GLM_FORCE_PURE)

# Most of a file's compile time goes into library headers, so a target's files are compiled as one.
# Names in anonymous namespaces must therefore differ within a folder.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each folder as one translation unit")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# One library for the folder cpp/<folder>. Its include path has only itself and the layers that it
# uses, each through a link of its own, so an include of any other layer does not compile.
function(add_layer folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS cpp/${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  set(link ${CMAKE_BINARY_DIR}/layers/${name}/cpp/${folder})
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_SOURCE_DIR}/cpp/${folder} ${link} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${CMAKE_BINARY_DIR}/layers/${name}/cpp)
  foreach(used IN LISTS ARGN)
    if(NOT TARGET ${used})
      message(FATAL_ERROR "The layer ${name} may only use layers above it, and ${used} is not.")
    endif()
  endforeach()
  target_link_libraries(${name} PUBLIC ${ARGN})
  set(layers ${layers} ${name} PARENT_SCOPE)
endfunction()

add_layer(base)
add_layer(numeric base)
add_layer(gpu numeric)
add_layer(texture gpu)
add_layer(shader texture)
add_layer(glsl shader)
add_layer(wgsl shader)
add_layer(calls gpu)
add_layer(webgl calls glsl)
add_layer(webgpu calls wgsl)
add_layer(raster shader)
add_layer(replay raster)
add_layer(judge replay)
add_layer(view judge)
add_layer(recorded view webgl webgpu)
add_layer(lint recorded)
add_layer(snapshot lint)
add_layer(inspect snapshot)
add_layer(frame shader)
add_layer(ray frame)
add_layer(scene frame judge)
add_layer(calibrate frame judge)
add_layer(diagnose judge)
add_layer(verify diagnose ray scene view)
add_layer(capture verify)
add_layer(features verify recorded)
add_layer(labs/precision frame glsl wgsl)
add_layer(labs/micropoly scene)
add_layer(labs/experiments verify)

# Headers are parsed twice in all: the libraries' for the lower layers, and those with the judge's
# for the layers that use it.
set(library_pch ${CMAKE_SOURCE_DIR}/cpp/base/precompiled.hpp)
file(GLOB judge_headers CONFIGURE_DEPENDS cpp/judge/*.hpp)
target_precompile_headers(base PRIVATE ${library_pch})
target_precompile_headers(view PRIVATE ${library_pch} ${judge_headers})
foreach(layer IN ITEMS numeric gpu texture shader glsl wgsl calls webgl webgpu raster replay judge
                       recorded lint snapshot inspect frame ray precision)
  target_precompile_headers(${layer} REUSE_FROM base)
endforeach()
foreach(layer IN ITEMS scene calibrate diagnose verify capture features micropoly experiments)
  target_precompile_headers(${layer} REUSE_FROM view)
endforeach()

# For the programs, which may use every layer.
add_library(core INTERFACE)
target_link_libraries(core INTERFACE ${layers})

if(EMSCRIPTEN)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/wasm/*.cpp)
  add_library(bindings OBJECT ${binding_sources})
  target_include_directories(bindings PRIVATE cpp)
  target_link_libraries(bindings PUBLIC core embind)
  string(JOIN "," runtime_methods stackSave stackRestore getExceptionMessage
         decrementExceptionRefcount getCppExceptionThrownObjectFromWebAssemblyException)
  target_link_options(bindings PUBLIC
    -O2 --no-entry -sMODULARIZE -sEXPORT_ES6 -sFILESYSTEM=0
    -sDYNAMIC_EXECUTION=0 -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=1MB
    -sEXPORTED_RUNTIME_METHODS=${runtime_methods})

  add_executable(rasterproof-core)
  target_link_libraries(rasterproof-core PRIVATE bindings)
  target_link_options(rasterproof-core PRIVATE
    --emit-tsd=rasterproof-core.d.ts -sSINGLE_FILE -sENVIRONMENT=web,worker
    -sINCOMING_MODULE_JS_API=printErr)

  add_executable(rasterproof-threads)
  target_link_libraries(rasterproof-threads PRIVATE bindings)
  target_link_options(rasterproof-threads PRIVATE
    -pthread -Wno-pthreads-mem-growth -sPTHREAD_POOL_SIZE=Module.helperThreads
    -sENVIRONMENT=web,worker,node
    -sINCOMING_MODULE_JS_API=printErr,locateFile,mainScriptUrlOrBlob,instantiateWasm,wasmMemory)
  # The native build lints the layers.
  set(tidy_options -extra-arg=--target=wasm32-unknown-emscripten
                   -extra-arg=--sysroot=${EMSCRIPTEN_SYSROOT}
                   -extra-arg=-isystem${EMSCRIPTEN_SYSROOT}/include/c++/v1
                   -extra-arg=-isystem${EMSCRIPTEN_SYSROOT}/include/compat
                   "bindings\\.dir|/cpp/wasm/")
else()
  find_package(Threads REQUIRED)
  target_link_libraries(base PUBLIC Threads::Threads)
  find_package(GTest REQUIRED)
  file(GLOB test_sources CONFIGURE_DEPENDS cpp/tests/*.cpp)
  add_executable(rasterproof-tests ${test_sources})
  set_target_properties(rasterproof-tests PROPERTIES UNITY_BUILD_BATCH_SIZE 5)
  target_include_directories(rasterproof-tests PRIVATE cpp)
  target_precompile_headers(rasterproof-tests REUSE_FROM view)
  target_link_libraries(rasterproof-tests PRIVATE core GTest::gtest_main)
  target_compile_definitions(rasterproof-tests PRIVATE SCENES_FOLDER="${CMAKE_SOURCE_DIR}/scenes")

  # Two types of one name in layers that never meet would link, and then share their destructors.
  # So the tests compile every layer's headers together.
  file(GLOB_RECURSE layer_headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}/cpp cpp/*.hpp)
  list(FILTER layer_headers EXCLUDE REGEX "^(wasm|tests|fuzz|bench)/")
  list(TRANSFORM layer_headers REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" includes ${layer_headers})
  set(every_header ${CMAKE_BINARY_DIR}/every_header.cxx)
  file(CONFIGURE OUTPUT ${every_header} CONTENT "${includes}")
  set_source_files_properties(${every_header} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(rasterproof-tests PRIVATE ${every_header})

  add_executable(rasterproof-replay EXCLUDE_FROM_ALL cpp/bench/replay.cpp)
  target_link_libraries(rasterproof-replay PRIVATE snapshot)
  target_precompile_headers(rasterproof-replay REUSE_FROM base)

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

  add_executable(rasterproof-fuzz EXCLUDE_FROM_ALL cpp/fuzz/parsers.cpp cpp/fuzz/recordings.cpp)
  target_include_directories(rasterproof-fuzz PRIVATE cpp)
  target_link_libraries(rasterproof-fuzz PRIVATE core -fsanitize=fuzzer)
  if(RASTERPROOF_FUZZ)
    target_compile_options(base PUBLIC -fsanitize=fuzzer-no-link)
  endif()
  # Every file but the precompiled header.
  set(tidy_options "/Unity/|/cpp/")
endif()

add_custom_target(tidy
  COMMAND run-clang-tidy -quiet -p ${CMAKE_BINARY_DIR} -config-file ${CMAKE_SOURCE_DIR}/.clang-tidy
          -extra-arg=-fno-caret-diagnostics ${tidy_options}
  USES_TERMINAL VERBATIM)
add_dependencies(tidy base view)
