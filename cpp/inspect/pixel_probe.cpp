#include "inspect/pixel_probe.hpp"

#include "replay/vertex_shading.hpp"
#include "snapshot/words.hpp"
#include "texture/addressing.hpp"

namespace rp::inspect {
namespace {

bool isInside(const cmd::Rect& rect, glm::ivec2 pixel) {
  const glm::dvec2 offset = glm::dvec2(pixel) - glm::dvec2(rect.origin);
  return offset.x >= 0 && offset.y >= 0 && offset.x < rect.size.x && offset.y < rect.size.y;
}

}  // namespace

cmd::Draw narrowedTo(cmd::Draw draw, glm::ivec2 pixel) {
  draw.rasterization.scissor = cmd::Rect{{pixel.x & ~1, pixel.y & ~1}, {2, 2}};
  draw.rasterization.cullsFront = draw.rasterization.cullsBack = false;
  return draw;
}

class PixelProbe::Fragments final : public FragmentObserver {
 public:
  explicit Fragments(PixelProbe& probe) : probe_(probe), draw_(probe.draw_) {
    const ir::Shader* shader = draw_.fragment.shader.get();
    if (shader == nullptr) return;
    discardedOutput_ = findOutput(*shader, ir::Builtin::Discarded, 0);
    for (std::size_t i = 0; i < draw_.colors.size(); ++i) {
      if (!target_ || probe.place_.is(draw_.colors[i].surface)) target_ = i;
    }
    if (!target_) return;
    const cmd::ColorTarget& target = draw_.colors[*target_];
    hasColor_ = findOutput(*shader, ir::Builtin::None, 0, target.location).has_value();
  }

  bool wantsHidden(const PlacedShape&, const FragmentRange& fragment) override {
    return fragment.pixel == probe_.place_.pixel;
  }

  void beginBatch(std::span<const FragmentLane> lanes) override {
    lanes_ = lanes;
    // The shader's outputs will take samples out of the lanes' own masks.
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
      rasterized_[lane] = lanes[lane].fragment.covered;
  }

  void finished(Evaluator& evaluator) override {
    discarded_ = 0;
    forEachLane(discardedOutput_ ? evaluator.batch().lanes : 0, [&](int lane) {
      if (evaluator.output(*discardedOutput_, lane).low != 0) discarded_ |= LaneMask{1} << lane;
    });
  }

  void merging(int lane, Fragment& fragment, std::span<Texel> /*colors*/) override {
    const cmd::Rasterization& state = draw_.rasterization;
    const bool isTriangle = lanes_[lane].placed.vertices.size() == 3;
    stopped_.reset();
    if (isTriangle && (fragment.frontFacing ? state.cullsFront : state.cullsBack)) {
      stopped_ = SampleFate::Culled;
    } else if (state.scissor && !isInside(*state.scissor, fragment.pixel)) {
      stopped_ = SampleFate::Scissored;
    } else if (hasLane(discarded_, lane)) {
      stopped_ = SampleFate::Discarded;
    }
    if (stopped_) fragment.covered = 0;
    if (fragment.pixel == probe_.place_.pixel) before_ = held();
  }

  void merged(int lane, const Fragment& fragment, SampleMask passed) override {
    if (fragment.pixel != probe_.place_.pixel) return;
    Json record = primitiveOf(lanes_[lane].placed);
    record["index"] = probe_.count_++;
    record["front"] = fragment.frontFacing;
    if (hasColor_)
      record["color"] =
          textOfTexel(draw_.colors[*target_].surface.format, fragment.colors[*target_]);
    const std::vector<Held> after = held();
    for (int sample = 0; sample < std::ssize(after); ++sample) {
      const SampleFate fate = fateOf(lane, fragment, passed, sample);
      Json& entry = record["samples"].emplace_back(Json{{"fate", nameOf(fate)},
                                                        {"before", jsonOf(before_[sample])},
                                                        {"after", jsonOf(after[sample])}});
      if (draw_.depth && fate != SampleFate::NotCovered)
        entry["depth"] = snapshot::textOfFloat(fragment.depths[sample]);
    }
    std::vector<Json>& kept = probe_.fragments_;
    if (kept.size() == kMostFragments) kept.erase(kept.begin() + kMostFragments / 2);
    kept.push_back(std::move(record));
  }

 private:
  // What the targets have at one sample.
  struct Held {
    Texel color{};
    Texel depth{};
    Texel stencil{};
  };

  std::vector<Held> held() const {
    Memory& memory = probe_.memory_;
    std::vector<Held> samples(memory.image(probe_.place_.image).image->samples);
    for (int sample = 0; sample < std::ssize(samples); ++sample) {
      const auto read = [&](const cmd::Surface& surface) {
        return texelAt(memory, {{surface.image, surface.layer}, probe_.place_.pixel}, sample);
      };
      if (target_) samples[sample].color = read(draw_.colors[*target_].surface);
      if (draw_.depth) samples[sample].depth = read(draw_.depth->surface);
      if (draw_.stencil) samples[sample].stencil = read(draw_.stencil->surface);
    }
    return samples;
  }

  Json jsonOf(const Held& sample) const {
    Json json = Json::object();
    if (target_) json["color"] = textOfTexel(draw_.colors[*target_].surface.format, sample.color);
    if (draw_.depth) json["depth"] = snapshot::textOfFloat(asFloat(sample.depth[0]));
    if (draw_.stencil) json["stencil"] = sample.stencil[0];
    return json;
  }

  SampleFate fateOf(int lane, const Fragment& fragment, SampleMask passed, int sample) const {
    if (!hasLane(rasterized_[lane], sample)) return SampleFate::NotCovered;
    if (stopped_) return *stopped_;
    if (!hasLane(fragment.covered, sample)) return SampleFate::Masked;
    if (hasLane(passed, sample)) return SampleFate::Passed;
    if (!draw_.stencil) return SampleFate::DepthFailed;
    const cmd::StencilFace& face =
        fragment.frontFacing ? draw_.stencil->front : draw_.stencil->back;
    const Word mask = face.readMask;
    return mayPass(face.compare, orderOf(face.reference & mask, before_[sample].stencil[0] & mask))
               ? SampleFate::DepthFailed
               : SampleFate::StencilFailed;
  }

  Json primitiveOf(const PlacedShape& placed) {
    const Assembled& run = *probe_.run_;
    // Fragments come in the order of their primitives.
    while (primitive_ + 1 < run.primitives.size() &&
           run.primitives[primitive_].data() != placed.vertices.data())
      ++primitive_;
    Json vertices = Json::array();
    for (const std::uint32_t vertex : placed.vertices)
      vertices.push_back(run.vertices[vertex].vertex);
    return {{"primitive", probe_.firstPrimitive_ + primitive_},
            {"instance", run.firstInstance + run.vertices[placed.vertices.front()].instance},
            {"vertices", vertices}};
  }

  PixelProbe& probe_;
  const cmd::Draw& draw_;
  std::optional<std::size_t> target_;  // the colour target that is reported
  bool hasColor_ = false;
  std::optional<std::size_t> discardedOutput_;
  std::span<const FragmentLane> lanes_;
  std::array<SampleMask, kShaderLanes> rasterized_{};
  LaneMask discarded_ = 0;
  std::optional<SampleFate> stopped_;
  std::vector<Held> before_;
  std::size_t primitive_ = 0;
};

void PixelProbe::beginRun(const Assembled& run) {
  run_ = &run;
  firstPrimitive_ = std::exchange(primitives_, primitives_ + run.primitives.size());
}

std::unique_ptr<FragmentObserver> PixelProbe::watchFragments() {
  return std::make_unique<Fragments>(*this);
}

}  // namespace rp::inspect
