#pragma once

#include <array>
#include <cstdint>
#include <glm/vec3.hpp>
#include <memory>
#include <string>
#include <vector>

#include "numeric/word.hpp"
#include "shader/symbols.hpp"

// The one form to which GLSL and WGSL are lowered. Everything is a 32-bit scalar, every call is
// inlined, and control flow is nested as in WebAssembly. Builder makes it, and Evaluator runs it.
namespace rp::ir {

enum class Stage : std::uint8_t { Vertex, Fragment, Compute };

// clang-format off
enum class Op : std::uint8_t {
  // Floats to a float. Round may take a half either way, and Mix is a * (1 - c) + b * c.
  Add, Subtract, Multiply, Divide, Negate, Abs, Min, Max, Sign, Mix,
  Floor, Ceil, Trunc, Round, RoundEven, Fract,
  Sqrt, InverseSqrt, Exp, Exp2, Log, Log2, Pow, Sin, Cos, Asin, Acos, Atan2,
  QuantizeToHalf,  // rounds to binary16 on every device
  Relax,           // rounds to the instruction's precision, if the device has such a type
  // Floats to a boolean.
  Less, LessEqual, Equal, IsNan, IsInf,
  // Integers to an integer. All wrap. Division by 0 gives the dividend, and its remainder 0. Shifts
  // use the low five bits of their count. And, Or and Xor serve for booleans too.
  IntAdd, IntSubtract, IntMultiply, SignedDivide, UnsignedDivide, SignedRemainder,
  UnsignedRemainder, SignedMin, SignedMax, UnsignedMin, UnsignedMax,
  And, Or, Xor, ShiftLeft, SignedShiftRight, UnsignedShiftRight,
  CountOnes, CountLeadingZeros, ReverseBits,
  ClampIndex,  // a signed index, held within an array of b elements
  // Integers to a boolean.
  SignedLess, UnsignedLess, IntEqual,
  // Conversions. Those to an integer truncate and saturate.
  FloatToSigned, FloatToUnsigned, SignedToFloat, UnsignedToFloat, FloatToBits, BitsToFloat,
  FloatToHalfBits, HalfBitsToFloat,
  Select,  // a ? b : c

  // The rest have their own functions in Builder.
  Constant, Input, Guard, Dot, DerivativeX, DerivativeY,
  Load, Store, LoadIndexed, StoreIndexed,
  LoadBuffer, StoreBuffer, BufferSize, Atomic, Barrier, Texture, TextureResult,
  If, Else, Block, Loop, Exit, End,
};
// clang-format on

enum class Precision : std::uint8_t { High, Medium, Low };
enum class DerivativeControl : std::uint8_t { Default, Coarse, Fine };

// A Guard passes on its first operand. The language defines that value only if the other two
// operands keep this rule.
enum class Rule : std::uint8_t {
  RisingEdges,    // floats, b < c
  OrderedLimits,  // floats, b <= c
  IndexInBounds,  // unsigned, b < c
  NotFlagged,     // b is false
  NotReached,     // b is false; it stands where a function ends without a return
};

// What a scalar operation was spelt out from, where a message needs to know.
enum class PartOf : std::uint8_t { Itself, Normalize, UndefinedInteger, Inverse };

// clang-format off
enum class AtomicOp : std::uint8_t {
  Load, Store, Add, Subtract, SignedMin, SignedMax, UnsignedMin, UnsignedMax, And, Or, Xor,
  Exchange, CompareExchange,
};

enum class Builtin : std::uint8_t {
  None,  // an attribute, a varying or a colour, known by its location
  VertexIndex, InstanceIndex, DrawIndex, Position, PointSize,
  FragCoord, FrontFacing, PointCoord, SampleIndex, SampleMask, FragDepth, Discarded,
  LocalInvocationId, LocalInvocationIndex, GlobalInvocationId, WorkgroupId, NumWorkgroups,
  DepthRange,  // the viewport's least depth, then its greatest
};
// clang-format on

enum class Interpolate : std::uint8_t { Perspective, Linear, Flat, FlatEither };
enum class SampleAt : std::uint8_t { Center, Centroid, Sample };

// One scalar that enters or leaves a shader. A fragment shader's input gets the vertex shader's
// output with the same location and component, or 0 if there is none.
struct Port {
  Builtin builtin = Builtin::None;
  std::uint32_t location = 0;
  std::uint32_t component = 0;
  Kind kind = Kind::Float;
  Interpolate interpolate = Interpolate::Perspective;  // only read of a fragment shader's input
  SampleAt sampleAt = SampleAt::Center;

  bool operator==(const Port&) const = default;
};

// The result of one instruction. It may be used until the end of the construct that it was made
// in. Constants and inputs may be used anywhere.
struct Value {
  static constexpr std::uint32_t kNone = 0xffffffff;
  std::uint32_t id = kNone;

  explicit operator bool() const { return id != kNone; }
  bool operator==(const Value&) const = default;
};

// A scalar that can be assigned. Those declared together are consecutive.
struct Variable {
  std::uint32_t id = 0;

  Variable operator+(std::size_t offset) const { return {id + static_cast<std::uint32_t>(offset)}; }
};

enum class TextureAction : std::uint8_t {
  Sample,  // at `lod`, else by `dPdx` and `dPdy`, else by the quad's own derivatives and `bias`
  Gather,
  Load,   // integer coordinates, with `lod` or `sample`
  Store,  // integer coordinates, and `texel`
  Size,   // of level `lod`: columns, rows, and layers or slices. A cube array counts cubes
  Counts  // levels, then samples
};

// What is not used is left empty. Outside a fragment shader, an implicit level is level 0.
struct TextureAccess {
  TextureAction action = TextureAction::Sample;
  std::uint32_t textureSlot = 0;
  std::uint32_t samplerSlot = 0;
  Kind kind = Kind::Float;  // of the result
  int gatherChannel = 0;
  std::array<Value, 3> coordinates{};
  Value layer;      // an integer
  Value reference;  // for a comparison, whose result is the first of the four
  Value lod;        // a float for Sample, else an integer
  Value bias;
  Value sample;
  std::array<Value, 3> dPdx{};
  std::array<Value, 3> dPdy{};
  std::array<int, 3> offsetTexels{};
  std::array<Value, 4> texel{};
  bool implicitGradients = false;  // Builder works this out

  template <class Self, class Visit>
  static void forEachOperand(Self& access, Visit visit) {
    for (auto* one : {&access.layer, &access.reference, &access.lod, &access.bias, &access.sample})
      if (*one) visit(*one);
    for (auto* three : {&access.coordinates, &access.dPdx, &access.dPdy})
      for (auto& value : *three)
        if (value) visit(value);
    for (auto& value : access.texel)
      if (value) visit(value);
  }
};

// The slot, in a buffer instruction, of a compute shader's workgroup memory.
inline constexpr std::uint32_t kWorkgroupSlot = 0xffffffff;

struct Instruction {
  Op op = Op::Constant;
  Kind kind = Kind::Float;  // of the result, or of what is stored
  Precision precision = Precision::High;
  // A PartOf, a Rule, a DerivativeControl, an AtomicOp, or the number of a Dot's terms.
  std::uint8_t mode = 0;
  Value result;
  std::array<Value, 3> operands{};
  // A constant's bits, a variable, a slot, a construct, or an index into one of Shader's lists.
  std::uint32_t immediate = 0;
  std::uint32_t extent = 0;  // how many variables an indexed access can reach
  std::uint32_t line = 0;    // of the source, from 1
};

// An If, a Block or a Loop.
struct Construct {
  std::uint32_t elseAt = 0;  // of an If; its End when it has no Else
  std::uint32_t endAt = 0;
  std::vector<std::uint32_t> assigned;  // the variables that anything inside it stores to
};

struct VariableInfo {
  Kind kind = Kind::Float;
  Word initial = 0;
};

struct Output {
  Port port;
  Variable variable;
};

// In a finished shader, a Value is a register, which is used again once its value is dead.
struct Shader {
  Stage stage = Stage::Vertex;
  std::shared_ptr<const std::string> source;
  Symbols symbols;
  glm::uvec3 workgroupSize{1};
  std::uint32_t workgroupBytes = 0;

  std::vector<Port> inputs;
  std::vector<Value> inputRegisters;  // empty for an input that is not used
  std::vector<Output> outputs;
  std::vector<VariableInfo> variables;
  std::vector<std::uint32_t> assigned;  // the variables that do not keep their initial values
  std::uint32_t registerCount = 0;
  std::vector<Instruction> perDraw;  // gives the same in every invocation, so it runs once
  std::vector<Instruction> body;
  std::vector<Construct> constructs;
  std::vector<Value> dotOperands;  // in pairs
  std::vector<TextureAccess> textureAccesses;
  bool hasSideEffects = false;
  bool needsQuads = false;
};

}  // namespace rp::ir
