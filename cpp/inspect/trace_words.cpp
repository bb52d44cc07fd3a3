#include "inspect/trace_words.hpp"

#include <nlohmann/json.hpp>

#include "snapshot/words.hpp"

namespace rp::inspect {
namespace {

std::string textOfValue(const TracedValue& value) {
  if (value.isBoolean) return value.word != 0 ? "true" : "false";
  return value.kind == Kind::Float ? snapshot::textOfFloat(asFloat(value.word))
                                   : std::to_string(asInt(value.word));
}

std::string_view nameOfOperation(ir::Op op) {
  using enum ir::Op;
  switch (op) {
    case Add:
    case IntAdd: return "add";
    case Subtract:
    case IntSubtract: return "subtract";
    case Multiply:
    case IntMultiply: return "multiply";
    case Divide:
    case SignedDivide:
    case UnsignedDivide: return "divide";
    case SignedRemainder:
    case UnsignedRemainder: return "remainder";
    case Negate: return "negate";
    case Abs: return "abs";
    case Min:
    case SignedMin:
    case UnsignedMin: return "min";
    case Max:
    case SignedMax:
    case UnsignedMax: return "max";
    case Sign: return "sign";
    case Mix: return "mix";
    case Floor: return "floor";
    case Ceil: return "ceil";
    case Trunc: return "trunc";
    case Round:
    case RoundEven: return "round";
    case Fract: return "fract";
    case Sqrt: return "sqrt";
    case InverseSqrt: return "inverseSqrt";
    case Exp: return "exp";
    case Exp2: return "exp2";
    case Log: return "log";
    case Log2: return "log2";
    case Pow: return "pow";
    case Sin: return "sin";
    case Cos: return "cos";
    case Asin: return "asin";
    case Acos: return "acos";
    case Atan2: return "atan2";
    case QuantizeToHalf: return "quantizeToF16";
    case Relax: return "toItsPrecision";
    case Less:
    case SignedLess:
    case UnsignedLess: return "less";
    case LessEqual: return "lessEqual";
    case Equal:
    case IntEqual: return "equal";
    case IsNan: return "isNan";
    case IsInf: return "isInf";
    case And: return "and";
    case Or: return "or";
    case Xor: return "xor";
    case ShiftLeft: return "shiftLeft";
    case SignedShiftRight:
    case UnsignedShiftRight: return "shiftRight";
    case CountOnes: return "countOneBits";
    case CountLeadingZeros: return "countLeadingZeros";
    case ReverseBits: return "reverseBits";
    case ClampIndex: return "clampIndex";
    case FloatToSigned: return "int";
    case FloatToUnsigned: return "uint";
    case SignedToFloat:
    case UnsignedToFloat: return "float";
    case FloatToBits:
    case BitsToFloat: return "bitcast";
    case FloatToHalfBits: return "packHalf";
    case HalfBitsToFloat: return "unpackHalf";
    case Select: return "select";
    case Guard: return "definedIf";
    case Dot: return "sumOfProducts";
    case DerivativeX: return "dFdx";
    case DerivativeY: return "dFdy";
    case Load:
    case LoadIndexed: return "load";
    case Store:
    case StoreIndexed: return "store";
    case LoadBuffer: return "readBufferAt";
    case StoreBuffer: return "writeBufferAt";
    case BufferSize: return "bufferSize";
    case Atomic: return "atomic";
    case If: return "if";
    default: return "operation";
  }
}

}  // namespace

Json jsonOfValue(const TracedValue& value) {
  Json json{{"value", textOfValue(value)}};
  if (value.kind == Kind::Float && value.range.low < value.range.high) {
    json["low"] = snapshot::textOfFloat(value.range.low);
    json["high"] = snapshot::textOfFloat(value.range.high);
  }
  return json;
}

Json jsonOfOperation(const ir::Shader& shader, const TracedStep& step) {
  const ir::Instruction& instruction = *step.instruction;
  std::vector<std::string> operands(step.operands.size());
  std::ranges::transform(step.operands, operands.begin(), textOfValue);
  Json json{{"name", nameOfOperation(instruction.op)}, {"operands", operands}};
  if (instruction.op == ir::Op::Texture) {
    const std::uint32_t slot = shader.textureAccesses[instruction.immediate].textureSlot;
    const std::vector<std::string>& names = shader.symbols.textures;
    json["name"] = "texture " + (slot < names.size() ? names[slot] : std::to_string(slot));
    return json;
  }
  if (instruction.op == ir::Op::TextureResult) {
    json["name"] = std::string("texel.") + "rgba"[instruction.immediate & 3];
    json["operands"] = Json::array();
  }
  if (instruction.result) json["result"] = jsonOfValue(step.value);
  return json;
}

std::string nameOfPort(const ir::Shader& shader, ir::Builtin builtin, std::uint32_t location,
                       bool isInput) {
  using enum ir::Builtin;
  switch (builtin) {
    case None: break;
    case VertexIndex: return "vertex index";
    case InstanceIndex: return "instance index";
    case DrawIndex: return "draw index";
    case Position: return "clip position";
    case PointSize: return "point size";
    case FragCoord: return "fragment position";
    case FrontFacing: return "front facing";
    case PointCoord: return "point coordinate";
    case SampleIndex: return "sample index";
    case SampleMask: return "sample mask";
    case FragDepth: return "depth";
    case Discarded: return "discarded";
    case DepthRange: return "depth range";
    default: return "built-in value";
  }
  const bool isVertex = shader.stage == ir::Stage::Vertex;
  if (isVertex && isInput && shader.symbols.attributes.contains(location))
    return shader.symbols.attributes.at(location);
  const char* kind = isVertex == isInput ? (isInput ? "attribute " : "color ") : "varying ";
  return kind + std::to_string(location);
}

}  // namespace rp::inspect
