#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "gpu/state.hpp"
#include "gpu/texel_format.hpp"

namespace rp::ir {
struct Shader;  // shader/ir.hpp
}

// A page's GPU work, in terms that belong to no API: buffers and images, and commands that run one
// after another. An image's rows are in the API's own order, in which row 0 has texture coordinate
// 0 and window Y 0: the top in WebGPU, and the bottom in WebGL.
//
// A list comes from a file, so whatever runs a command checks its indices and sizes.
namespace rp::cmd {

using Bytes = std::vector<std::byte>;
using BufferId = std::uint32_t;  // its index in the list
using ImageId = std::uint32_t;

struct Buffer {
  std::string label;
  std::size_t size = 0;
  Bytes initial;  // the rest starts as zeros
};

// One mip level of a texture, or a renderbuffer. It starts as zeros. A cube's faces and a volume's
// slices are layers. Texels lie in the order sample, column, row, layer, with no padding.
struct Image {
  std::string label;
  TexelFormat format = TexelFormat::Rgba8Unorm;
  glm::ivec3 size{1};  // columns, rows and layers
  int samples = 1;     // 1 or 4
};

struct BufferSlice {
  BufferId buffer = 0;
  std::size_t offset = 0;
  std::size_t size = 0;
};

// One layer of an image. `format` is the image's own, or differs from it only in being sRGB.
struct Surface {
  ImageId image = 0;
  int layer = 0;
  TexelFormat format = TexelFormat::Rgba8Unorm;
};

struct Region {
  ImageId image = 0;
  glm::ivec3 origin{0};
  glm::ivec3 size{0};
};

// Pixels from `origin`, which may reach outside the target.
struct Rect {
  glm::ivec2 origin{0};
  glm::ivec2 size{0};
};

// Bits 0 to 3 are red, green, blue and alpha.
using ChannelMask = std::uint8_t;
inline constexpr ChannelMask kAllChannels = 15;

// Bit 0 passes a lesser value, bit 1 an equal one, and bit 2 a greater one.
enum class Compare : std::uint8_t {
  Never,
  Less,
  Equal,
  LessEqual,
  Greater,
  NotEqual,
  GreaterEqual,
  Always
};

enum class Filter : std::uint8_t { Nearest, Linear };
enum class Wrap : std::uint8_t { ClampToEdge, Repeat, MirrorRepeat };

struct Sampler {
  Filter magFilter = Filter::Nearest;
  Filter minFilter = Filter::Nearest;
  std::optional<Filter> mipFilter;  // without one, only the first level is read
  std::array<Wrap, 3> wrap{};
  float minLod = -1000;
  float maxLod = 1000;
  std::optional<Compare> compare;
  float maxAnisotropy = 1;
  bool seamlessCubes = true;  // WebGL 1 does not promise it
};

enum class Dimension : std::uint8_t { D1, D2, D2Array, Cube, CubeArray, D3 };

struct TextureView {
  Dimension dimension = Dimension::D2;
  TexelFormat format = TexelFormat::Rgba8Unorm;
  std::vector<ImageId> levels;  // with none, it is incomplete and reads as 0, 0, 0, 1
  int firstLayer = 0;
  int layerCount = 1;  // not used for D3
  // Of a depth texture in WebGL 1. Browsers give grey, but only red is specified.
  bool onlyRedIsDefined = false;
};

// Indexed by the slots that one shader uses.
struct Bindings {
  std::vector<BufferSlice> buffers;
  std::vector<TextureView> textures;
  std::vector<Sampler> samplers;
};

struct Stage {
  std::shared_ptr<const ir::Shader> shader;
  Bindings bindings;
};

enum class Packing : std::uint8_t { Plain, Rgb10a2, Bgra };

struct VertexFormat {
  Encoding encoding = Encoding::Float;
  int bits = 32;  // of one component: 8, 16 or 32; not used for Rgb10a2
  int components = 4;
  Packing packing = Packing::Plain;
  bool toFloat = false;  // an integer that the shader sees as a float of the same value
};

// An attribute that is the same for all vertices is a buffer with a stride of 0.
struct VertexAttribute {
  std::uint32_t location = 0;
  BufferSlice data;  // from the attribute's first byte to the end of what is bound
  std::size_t stride = 0;
  std::uint32_t divisor = 0;  // 0 steps by vertex; n steps every n instances
  VertexFormat format;
};

struct Indices {
  BufferSlice data;
  int bytes = 2;         // of one index: 1, 2 or 4
  bool restart = false;  // the largest value starts a new strip
};

enum class Topology : std::uint8_t {
  Points,
  Lines,
  LineStrip,
  LineLoop,
  Triangles,
  TriangleStrip,
  TriangleFan
};

struct Viewport {
  glm::vec2 originPx{0};
  glm::vec2 sizePx{0};
  float minDepth = 0;
  float maxDepth = 1;
};

struct DepthBias {
  float constant = 0;
  float slopeScale = 0;
  float clamp = 0;  // 0 for none
};

struct Rasterization {
  Viewport viewport;
  std::optional<Rect> scissor;
  bool frontIsCounterClockwise = true;  // as seen with clip-space Y up
  bool cullsFront = false;
  bool cullsBack = false;
  bool clipsDepth = true;
  DepthBias depthBias;  // of triangles
  ProvokingVertex provokingVertex = ProvokingVertex::First;
  float lineWidthPx = 1;
  std::uint32_t sampleMask = 0xffffffff;
  bool alphaToCoverage = false;
  bool discardsAll = false;  // only the vertex shader runs
};

enum class StencilOp : std::uint8_t {
  Keep,
  Zero,
  Replace,
  Invert,
  IncrementClamp,
  DecrementClamp,
  IncrementWrap,
  DecrementWrap
};

struct StencilFace {
  Compare compare = Compare::Always;
  StencilOp fail = StencilOp::Keep;
  StencilOp depthFail = StencilOp::Keep;
  StencilOp pass = StencilOp::Keep;
  std::uint8_t reference = 0;
  std::uint8_t readMask = 0xff;
  std::uint8_t writeMask = 0xff;
};

struct DepthTarget {
  Surface surface;
  Compare compare = Compare::Always;
  bool write = false;
};

struct StencilTarget {
  Surface surface;
  StencilFace front;
  StencilFace back;
};

// clang-format off
enum class BlendFactor : std::uint8_t {
  Zero, One, Source, OneMinusSource, SourceAlpha, OneMinusSourceAlpha,
  Destination, OneMinusDestination, DestinationAlpha, OneMinusDestinationAlpha,
  SourceAlphaSaturated, Constant, OneMinusConstant, ConstantAlpha, OneMinusConstantAlpha,
};
// clang-format on
enum class BlendOp : std::uint8_t { Add, Subtract, ReverseSubtract, Min, Max };

struct BlendEquation {
  BlendOp op = BlendOp::Add;
  BlendFactor source = BlendFactor::One;
  BlendFactor destination = BlendFactor::Zero;
};

struct Blend {
  BlendEquation color;
  BlendEquation alpha;
  glm::vec4 constant{0};
};

struct ColorTarget {
  std::uint32_t location = 0;  // of the fragment shader's output
  Surface surface;
  std::optional<Blend> blend;
  ChannelMask writeMask = kAllChannels;
};

// Transform feedback: the words of these outputs are written for each vertex of each primitive.
struct Feedback {
  BufferSlice data;
  std::vector<std::uint32_t> outputs;  // indices into the vertex shader's outputs
};

// Names the commands that follow it. It changes nothing else.
struct BeginPass {
  std::string label;
};

struct Draw {
  std::string label;
  Stage vertex;
  Stage fragment;  // may have no shader
  std::vector<VertexAttribute> attributes;
  Topology topology = Topology::Triangles;
  std::optional<Indices> indices;
  std::uint32_t first = 0;  // vertex, or index
  std::uint32_t count = 0;
  std::int32_t baseVertex = 0;
  std::uint32_t firstInstance = 0;
  std::uint32_t instanceCount = 1;
  std::optional<BufferSlice> indirect;  // holds the five above, in WebGPU's layout
  std::uint32_t drawIndex = 0;          // within a multi-draw
  Rasterization rasterization;
  std::vector<ColorTarget> colors;
  std::optional<DepthTarget> depth;
  std::optional<StencilTarget> stencil;
  std::vector<Feedback> feedback;
};

struct Dispatch {
  std::string label;
  Stage compute;
  glm::uvec3 workgroups{0};
  std::optional<BufferSlice> indirect;
};

struct Clear {
  Surface surface;
  Texel value{};
  std::optional<Rect> scissor;
  std::uint8_t writeMask = 0xff;  // a ChannelMask, or the bits of a stencil
};

struct WriteBuffer {
  BufferId buffer = 0;
  std::size_t offset = 0;
  Bytes bytes;
};

struct CopyBuffer {
  BufferSlice from;
  BufferId to = 0;
  std::size_t toOffset = 0;
};

struct WriteImage {
  Region to;
  Bytes texels;  // in the image's format, with no padding
  // What the device made of a decoded image, where its rounding differs. Only the judge reads it.
  Bytes deviceTexels{};
};

// The bytes are copied as they are.
struct CopyImage {
  Region from;
  ImageId to = 0;
  glm::ivec3 toOrigin{0};
};

struct CopyBetweenBufferAndImage {
  BufferId buffer = 0;
  std::size_t offset = 0;
  std::size_t bytesPerRow = 0;
  std::size_t rowsPerLayer = 0;
  Region region;
  bool toImage = true;
};

// Scales and converts. With a multisampled source it resolves. Each rectangle runs from its first
// corner to its second, which mirrors it if they are in falling order.
struct Blit {
  Surface from;
  std::array<glm::ivec2, 2> fromCorners{};
  Surface to;
  std::array<glm::ivec2, 2> toCorners{};
  Filter filter = Filter::Nearest;
  std::optional<Rect> scissor;
  ChannelMask writeMask = kAllChannels;
  std::array<std::uint8_t, 4> swizzle{0, 1, 2, 3};  // the source channel of each one written
};

struct GenerateMipLevel {
  ImageId from = 0;
  ImageId to = 0;
  bool volume = false;  // its layers are filtered too
};

// What the device held at this point. Only the judge reads these two.
struct ObserveImage {
  ImageId image = 0;
  int layer = 0;
  Bytes texels;  // the whole layer, in the image's format; never multisampled
  ChannelMask channels = kAllChannels;  // those that could be read
};

struct ObserveBuffer {
  BufferId buffer = 0;
  std::size_t offset = 0;
  Bytes bytes;
};

using Command =
    std::variant<BeginPass, Draw, Dispatch, Clear, WriteBuffer, CopyBuffer, WriteImage, CopyImage,
                 CopyBetweenBufferAndImage, Blit, GenerateMipLevel, ObserveImage, ObserveBuffer>;

// Those that have a shader.
inline std::vector<const Stage*> stagesOf(const Command& command) {
  std::vector<const Stage*> stages;
  if (const auto* draw = std::get_if<Draw>(&command)) stages = {&draw->vertex, &draw->fragment};
  if (const auto* dispatch = std::get_if<Dispatch>(&command)) stages = {&dispatch->compute};
  std::erase_if(stages, [](const Stage* stage) { return !stage->shader; });
  return stages;
}

enum class CanvasAlpha : std::uint8_t { Opaque, Premultiplied, Straight };

struct List {
  Api api = Api::WebGpu;
  std::vector<Buffer> buffers;
  std::vector<Image> images;
  // The last ObserveImage of the canvas is what the page itself showed.
  std::vector<Command> commands;
  ImageId canvas = 0;  // never multisampled
  CanvasAlpha canvasAlpha = CanvasAlpha::Opaque;
  // What a pass of this list does not show, each as a sentence for the report.
  std::vector<std::string> warnings;
};

}  // namespace rp::cmd
