#pragma once

#include <deque>

#include "webgl/lower.hpp"

// Small WebGL 2 frames, made as the recorder would write them down.
namespace rp::test::page {

inline constexpr int kSide = 32;

// A rectangle from its corner and its size in pixels, at a depth from -1 to 1.
inline constexpr std::string_view kRectangleShader = R"(#version 300 es
uniform vec4 rectangle;
uniform float z;
out vec2 uv;
void main() {
  uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  gl_Position = vec4((rectangle.xy + uv * rectangle.zw) / 16.0 - 1.0, z, 1.0);
})";

class Page {
 public:
  Page() { add({"canvas", kSide, kSide}); }

  Json header = Json::parse(R"({"alpha": false, "depth": true, "stencil": false,
    "premultipliedAlpha": true, "samples": 0, "colorSpace": "srgb", "maxDrawBuffers": 4,
    "shaderConstants": {}})");

  Page& add(Json call) {
    calls_.push_back(std::move(call));
    return *this;
  }

  // `body` follows the version, the precision and the declarations of `uv` and `color`, from
  // line 5.
  Page& use(std::string_view body, std::string_view vertex = kRectangleShader) {
    const std::string head =
        "#version 300 es\nprecision highp float;\nin vec2 uv;\nout vec4 color;\n";
    add({"linkProgram",
         {{"program", ++program_},
          {"vertex", vertex},
          {"fragment", head + std::string(body)},
          {"attributes", Json::object()},
          {"feedbackVaryings", Json::array()},
          {"separate", false}}});
    return set("rectangle", {0, 0, kSide, kSide});
  }

  Page& set(const std::string& uniform, const std::vector<Json>& values) {
    return add({"uniform", "uniform4fv", program_, uniform, values, false});
  }

  // Texture 1 becomes one row of opaque texels with these reds, on unit 0.
  Page& texture(const std::vector<int>& reds, int filter) {
    cmd::Bytes& bytes = data_.emplace_back();
    for (const int red : reds)
      for (const int code : {red, 0, 0, 255}) bytes.push_back(static_cast<std::byte>(code));
    blobs_.emplace_back(bytes);
    Json upload = Json::parse(R"({"call": "texImage2D", "object": 1, "target": 3553, "level": 0,
      "internalFormat": 6408, "format": 6408, "type": 5121, "offset": [0, 0, 0], "store": {}})");
    upload["size"] = {reds.size(), 1, 1};
    upload["pixels"] = {{"blob", blobs_.size() - 1}};
    add({"texImage", upload});
    for (const int name : {0x2800, 0x2801})
      add({"texParameter", "texParameteri", 1, 3553, name, filter});
    textures_ = Json::parse(R"([{"unit": 0, "target": 3553, "texture": 1, "sampler": 0}])");
    return *this;
  }

  Page& draw() {
    Json draw = Json::parse(R"({"call": "drawArrays", "args": [5, 0, 4], "attributes": [],
      "elements": 0, "blocks": [], "feedback": [],
      "target": {"framebuffer": 0, "colors": [{"object": 0}], "depth": {"object": 0},
                 "stencil": null, "drawBuffers": [1029], "readBuffer": 1029}})");
    draw["program"] = program_;
    draw["textures"] = textures_;
    return add({"draw", draw});
  }

  Page& draw(const std::vector<Json>& rectangle) { return set("rectangle", rectangle).draw(); }

  CallLog log() const { return {"webgl2", &header, &calls_, blobs_}; }
  cmd::List list() const { return webgl::lower(log()); }

 private:
  Json calls_ = Json::array({{"viewport", 0, 0, kSide, kSide}});
  Json textures_ = Json::array();
  int program_ = 0;
  std::deque<cmd::Bytes> data_;
  std::vector<std::span<const std::byte>> blobs_;
};

inline constexpr int kNearest = 0x2600;
inline constexpr int kLinear = 0x2601;

}  // namespace rp::test::page
