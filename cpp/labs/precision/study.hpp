#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "frame/frame.hpp"
#include "labs/precision/expression.hpp"

namespace rp::precision {

// One draw with shaders/probe.*, whose text these expressions complete. They are written in what
// WGSL and GLSL ES have in common, with the helpers that both templates define.
struct Pass {
  std::vector<std::string> results;  // up to four, of which the later may use the first as `r`
  std::string clip = "position";
  std::string varying = "value";
  bool invariant = false;
  bool depthEqual = false;
};

// What a device is asked to run. It gives back the bits of four results a pixel, top row first.
struct Job {
  Size size;
  std::vector<Pass> passes;
  std::vector<float> inputs;
  int inputsPerSample = 0;  // with 0, every pixel and vertex reads the same ones
  int sampleSidePx = 1;     // with 2, a sample has a whole quad
  bool half = false;        // a to g are f16, or mediump
  bool compute = false;     // in WGSL; it is otherwise drawn, and evaluated in the fragment shader
  std::string feature;      // that WGSL must enable, beside f16
  // With these the shader is shaders/own.*, and the one result is a call that gives all four.
  std::string declarations;
  std::vector<float> vertices;  // each a position and a value, of four numbers each

  // Evaluates `results` once for each row of `rowLength` inputs.
  static Job overSamples(std::vector<std::string> results, std::vector<float> inputs,
                         int rowLength = kRowLength, int sampleSidePx = 1);
  static constexpr int kRowLength = kMaxVariables + 1;
};

// The bits that a job gave.
struct Results {
  const Job& job;
  const std::vector<std::uint32_t>& bits;

  float ofPixel(std::size_t pixel, int result) const {
    return std::bit_cast<float>(bits[4 * pixel + result]);
  }
  float ofSample(std::size_t sample, int result) const {
    const std::size_t side = job.sampleSidePx;
    const std::size_t across = job.size.width / side;
    return ofPixel(side * (sample / across * job.size.width + sample % across), result);
  }
};

// Jobs, and what to make of their results: an object with a `verdict`.
struct Study {
  std::vector<Job> jobs;
  std::function<Json(const std::vector<Results>&)> judge;
};

// What a device offers beyond the core language.
struct Features {
  bool f16 = false;
  bool subgroups = false;
};

// A probe's entry in the report. Without `allowed` there is nothing that it could violate.
struct Finding {
  std::string title;
  std::string outcome;
  std::optional<bool> allowed;
  std::string measured;
  std::string specification;
  std::string advice;
  // Each control's shader imitates one outcome, and was classified as another, or the same.
  std::vector<std::pair<std::string, std::string>> controls;
  Json table;  // headings, then rows

  Json toJson() const;
};

Study unsupported(const std::string& title, const std::string& reason);

// JSON has no NaN or infinity, so they become text.
Json reading(double value);
// To nine digits, which tell any two floats apart.
std::string floatText(double value);

}  // namespace rp::precision
