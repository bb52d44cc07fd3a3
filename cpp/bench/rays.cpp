// Times a JSON scene's primary rays natively on one thread, beside Embree's robust mode where that
// is installed. Prints JSON.

#include <chrono>
#include <fstream>
#include <iostream>
#include <sstream>

#include "ray/packet.hpp"
#include "scene/scene_json.hpp"

#ifdef RASTERPROOF_EMBREE
#include <embree3/rtcore.h>
#endif

namespace rp {
namespace {

template <class Work>
double medianMs(Work work) {
  std::array<double, 5> times{};
  work();
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

#ifdef RASTERPROOF_EMBREE
// One ray at a time, in float32.
double embreeMs(const Frame& frame, const std::vector<std::uint32_t>& ours) {
  RTCDevice device = rtcNewDevice("threads=1");
  RTCScene scene = rtcNewScene(device);
  rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
  RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                             frame.vertices.data(), 0, sizeof(Vertex), frame.vertices.size());
  rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                             frame.triangles.data(), 0, sizeof(Triangle), frame.triangles.size());
  rtcCommitGeometry(mesh);
  rtcAttachGeometry(scene, mesh);
  rtcCommitScene(scene);

  const RayCamera camera(frame);
  std::size_t differing = 0;
  const double ms = medianMs([&] {
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    differing = 0;
    for (std::size_t i = 0; i < ours.size(); ++i) {
      const Ray ray = camera.through(pixelAt(i, frame.size));
      const glm::vec3 from(ray.origin);
      const glm::vec3 along(ray.direction);
      RTCRayHit cast{{from.x, from.y, from.z, 0, along.x, along.y, along.z, 0, 1, ~0U},
                     {.primID = kNoTriangle, .geomID = RTC_INVALID_GEOMETRY_ID}};
      rtcIntersect1(scene, &context, &cast);
      if (cast.hit.primID != ours[i]) ++differing;
    }
  });
  rtcReleaseGeometry(mesh);
  rtcReleaseScene(scene);
  rtcReleaseDevice(device);
  // A float32 ray beside an edge may hit the neighbour.
  if (differing > ours.size() / 1000) throw std::runtime_error("Embree's rays hit other triangles");
  return ms;
}
#endif

void run(const char* file) {
  std::ostringstream json;
  json << std::ifstream(file).rdbuf();
  const Frame frame = readScene(json.str()).freeze(0);
  const Bvh bvh(frame);
  std::vector<std::uint32_t> triangles(frame.size.pixelCount());
  const double ms = medianMs([&] {
    castPrimaryRays(bvh, [&](PixelXy first, std::span<const Hit> hits) {
      std::ranges::transform(hits, &triangles[indexOf(first, frame.size)], &Hit::triangle);
    });
  });
  std::cout << R"({"oursMs": )" << ms;
#ifdef RASTERPROOF_EMBREE
  std::cout << R"(, "embreeMs": )" << embreeMs(frame, triangles);
#endif
  std::cout << "}\n";
}

}  // namespace
}  // namespace rp

int main(int count, char** arguments) {
  try {
    if (count != 2) throw std::runtime_error("give one scene file");
    rp::run(arguments[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
