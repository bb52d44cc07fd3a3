#include "replay/draw_inputs.hpp"

#include "shader/ir.hpp"

namespace rp {
namespace {

// Each structure is taken apart whole, so that one which gains a member no longer compiles here.
class InputWriter {
 public:
  InputWriter(DrawInputs& inputs, Memory& memory) : inputs_(inputs), memory_(memory) {}

  template <class... Values>
  void all(const Values&... values) {
    (add(values), ...);
  }

 private:
  template <class Scalar>
    requires std::is_arithmetic_v<Scalar> || std::is_enum_v<Scalar>
  void add(Scalar value) {
    const auto bytes = std::bit_cast<std::array<std::byte, sizeof value>>(value);
    inputs_.state.insert(inputs_.state.end(), bytes.begin(), bytes.end());
  }
  template <std::ranges::sized_range Values>
  void add(const Values& values) {
    add(values.size());
    for (const auto& value : values) add(value);
  }
  template <class Value>
  void add(const std::optional<Value>& value) {
    add(value.has_value());
    if (value) add(*value);
  }
  template <int Length, class Scalar>
  void add(const glm::vec<Length, Scalar>& vector) {
    for (int i = 0; i < Length; ++i) add(vector[i]);
  }
  void addContents(std::span<const std::byte> bytes) {
    add(bytes.size());
    inputs_.contents.push_back(bytes);
  }

  void add(const cmd::Draw& draw) {
    const auto& [label, vertex, fragment, attributes, topology, indices, first, count, baseVertex,
                 firstInstance, instanceCount, indirect, drawIndex, rasterization, colors, depth,
                 stencil, feedback] = draw;
    all(vertex, fragment, attributes, topology, indices, first, count, baseVertex, firstInstance,
        instanceCount, indirect, drawIndex, rasterization, colors, depth.has_value(),
        stencil.has_value(), feedback.size());
  }
  void add(const cmd::Stage& stage) {
    const auto& [shader, bindings] = stage;
    const auto& [buffers, textures, samplers] = bindings;
    all(*shader, buffers, textures, samplers);
  }
  void add(const cmd::BufferSlice& slice) {
    add(slice.size);
    if (slice.size == 0) return;
    const auto& [low, high, spreads] = memory_.buffer(slice);
    add(slice.offset % 4);
    addContents(std::span(low).subspan(slice.offset, slice.size));
    addContents(high);
    addContents(std::as_bytes(std::span(spreads)));
    if (!spreads.empty()) add(slice.offset);
  }
  void add(const cmd::Image& image) {
    const auto& [label, format, size, samples] = image;
    all(format, size, samples);
  }
  void add(const cmd::TextureView& view) {
    const auto& [dimension, format, levels, firstLayer, layerCount, onlyRedIsDefined] = view;
    all(dimension, format, levels.size(), firstLayer, layerCount, onlyRedIsDefined);
    for (const cmd::ImageId level : levels) {
      const auto& [image, low, high] = memory_.image(level);
      add(*image);
      add(high.size());
      inputs_.textureLevels.push_back(level);
    }
  }
  void add(const cmd::Sampler& sampler) {
    const auto& [mag, min, mip, wrap, minLod, maxLod, compare, anisotropy, seamless] = sampler;
    all(mag, min, mip, wrap, minLod, maxLod, compare, anisotropy, seamless);
  }
  void add(const cmd::VertexAttribute& attribute) {
    const auto& [location, data, stride, divisor, format] = attribute;
    const auto& [encoding, bits, components, packing, toFloat] = format;
    all(location, data, stride, divisor, encoding, bits, components, packing, toFloat);
  }
  void add(const cmd::Indices& indices) {
    const auto& [data, bytes, restart] = indices;
    all(data, bytes, restart);
  }
  void add(const cmd::Rect& rect) {
    const auto& [origin, size] = rect;
    all(origin, size);
  }
  void add(const cmd::Rasterization& state) {
    const auto& [viewport, scissor, winding, cullsFront, cullsBack, clipsDepth, bias, provoking,
                 lineWidth, sampleMask, alphaToCoverage, discardsAll] = state;
    const auto& [origin, size, minDepth, maxDepth] = viewport;
    const auto& [constant, slopeScale, clamp] = bias;
    all(origin, size, minDepth, maxDepth, scissor, winding, cullsFront, cullsBack, clipsDepth,
        constant, slopeScale, clamp, provoking, lineWidth, sampleMask, alphaToCoverage,
        discardsAll);
  }
  void add(const cmd::ColorTarget& target) {
    const auto& [location, surface, blend, writeMask] = target;
    all(location, *memory_.image(surface).image, surface.format, blend, writeMask);
  }
  void add(const cmd::Blend& blend) {
    const auto& [color, alpha, constant] = blend;
    for (const auto& [op, source, destination] : {color, alpha}) all(op, source, destination);
    add(constant);
  }

  void add(const ir::Shader& shader) {
    const auto& [stage, source, symbols, workgroupSize, workgroupBytes, inputs, inputRegisters,
                 outputs, variables, assigned, registerCount, perDraw, body, constructs,
                 dotOperands, textureAccesses, hasSideEffects, needsQuads] = shader;
    // The members that are left out follow from these, or are for people.
    all(stage, inputs, inputRegisters, outputs, variables, perDraw, body, dotOperands,
        textureAccesses, needsQuads);
  }
  void add(ir::Value value) { add(value.id); }
  void add(const ir::Port& port) {
    const auto& [builtin, location, component, kind, interpolate, sampleAt] = port;
    all(builtin, location, component, kind, interpolate, sampleAt);
  }
  void add(const ir::Output& output) { all(output.port, output.variable.id); }
  void add(const ir::VariableInfo& variable) {
    const auto& [kind, initial] = variable;
    all(kind, initial);
  }
  void add(const ir::Instruction& instruction) {
    const auto& [op, kind, precision, mode, result, operands, immediate, extent, line] =
        instruction;
    all(op, kind, precision, mode, result, operands, immediate, extent);
  }
  void add(const ir::TextureAccess& access) {
    const auto& [action, texture, sampler, kind, channel, coordinates, layer, reference, lod, bias,
                 sample, dPdx, dPdy, offset, texel, implicit] = access;
    all(action, texture, sampler, kind, channel, coordinates, layer, reference, lod, bias, sample,
        dPdx, dPdy, offset, texel, implicit);
  }

  void add(const Device& device) {
    const auto& [raster, derivatives, medium, lineShape, multisampledLines, samplePositions,
                 sampleDepths, sampling, stores, fixedPointBlend, halfFloatBlend, losesLines] =
        device;
    const auto& [unormSteps, srgbSteps, floats] = stores;
    all(raster.api, derivatives, medium, lineShape, multisampledLines, samplePositions,
        sampleDepths, sampling, unormSteps, srgbSteps, floats, fixedPointBlend, halfFloatBlend,
        losesLines);
#define RASTERPROOF_ADD(Type, name, usual, rank, label) add(raster.name);
    RASTERPROOF_PROFILE_FIELDS(RASTERPROOF_ADD)
#undef RASTERPROOF_ADD
  }
  void add(const Sampling& sampling) {
    const auto& [narrow, wide, nearestBits, srgbSteps, lod, cubeLod, cubeLength, derivatives,
                 cubeDerivatives, anisotropy] = sampling;
    for (const auto& [bits, weightError, lerpError] : {narrow, wide})
      all(bits, weightError, lerpError);
    for (const auto& [below, above] : {lod, cubeLod}) all(below, above);
    all(nearestBits, srgbSteps, cubeLength, derivatives, cubeDerivatives, anisotropy);
  }

  DrawInputs& inputs_;
  Memory& memory_;
};

}  // namespace

DrawInputs::DrawInputs(const cmd::Draw& draw, Memory& memory, const Device& device) {
  InputWriter(*this, memory).all(memory.domain(), draw, device);
}

}  // namespace rp
