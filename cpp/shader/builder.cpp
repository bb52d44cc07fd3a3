#include "shader/builder.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/limits.hpp"
#include "shader/operations.hpp"
#include "shader/range_operations.hpp"
#include "shader/schedule.hpp"

namespace rp::ir {

namespace {

// An infinity, as from 1.0 / 0.0, is taken as meant.
bool isOutsideDomain(Op op, const std::array<Word, 3>& bits) {
  const float a = asFloat(bits[0]);
  const float b = asFloat(bits[1]);
  if (op == Op::Pow) return a < 0 || (a == 0 && b <= 0);
  if (op == Op::Atan2) return a == 0 && b == 0;
  return op < Op::Atan2 && !std::isunordered(a, b) &&
         std::isnan(asFloat(operation(op, bits[0], bits[1], bits[2])));
}

}  // namespace

struct Builder::State {
  static constexpr std::uint32_t kEverywhere = 0;

  struct ValueInfo {
    Kind kind;
    std::uint32_t scope;
    std::optional<Word> constant;
  };

  // What a variable is known to hold, and since when.
  struct Held {
    Value value;
    std::uint32_t scope = 0;
    std::uint32_t time = 0;
  };

  struct Open {
    Op op;
    std::uint32_t construct;
    std::uint32_t scope;  // the body of a construct, or one branch of an If
    std::uint32_t loopSince;
  };

  // An operation with its mode, precision and immediate, then its operands.
  using Key = std::array<std::uint32_t, 10>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const { return fnv1a(std::as_bytes(std::span(key))); }
  };

  Shader shader;
  std::vector<ValueInfo> values;
  std::vector<Held> held;
  std::vector<Open> open;
  std::vector<bool> scopeIsOpen{true};
  std::unordered_map<Key, Value, KeyHash> computed;
  std::uint32_t line = 0;
  std::uint32_t time = 0;
  std::uint64_t indexedExtents = 0;
  Precision precision = Precision::High;
  PartOf partOf = PartOf::Itself;
  bool inConstantExpression = true;
  bool keepsUndefined = false;
  std::vector<bool> reached;  // by line

  bool folds(Op op, Signature signature, const std::array<Word, 3>& bits) const {
    if (op == Op::Select) return true;
    if (inConstantExpression) return !keepsUndefined || !isOutsideDomain(op, bits);
    const auto at = [&](int i) { return WordRange::point(signature.operands, bits[i]); };
    const double unit = precision == Precision::High ? kRounding : ranges::kHalfRounding;
    return ranges::operation(op, signature.result, at(0), at(1), at(2), unit).isPoint();
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError("shader line " + std::to_string(line) + ": " + reason);
  }

  std::uint32_t scope() const { return open.empty() ? kEverywhere : open.back().scope; }

  std::uint32_t newScope() {
    scopeIsOpen.push_back(true);
    return static_cast<std::uint32_t>(scopeIsOpen.size() - 1);
  }

  const ValueInfo& infoOf(Value value) const {
    if (value.id >= values.size()) refuse("an operand is missing");
    return values[value.id];
  }

  void expect(Value value, Kind kind) const {
    if (infoOf(value).kind != kind) refuse("an operand has the wrong type");
    if (!scopeIsOpen[values[value.id].scope]) refuse("a value is used outside its block");
  }

  Kind kindOf(Variable first, std::uint32_t extent = 1) {
    if (extent == 0 || std::uint64_t{first.id} + extent > shader.variables.size())
      refuse("a variable is indexed outside its bounds");
    indexedExtents += extent;
    if (indexedExtents > 50 * limits::kMaxShaderInstructions)
      refuse("the shader indexes too many large arrays");
    return shader.variables[first.id].kind;
  }

  void emit(Instruction instruction) {
    if (shader.body.size() >= limits::kMaxShaderInstructions) {
      refuse("the shader has more than " + std::to_string(limits::kMaxShaderInstructions) +
             " instructions once its calls are inlined");
    }
    instruction.line = line;
    shader.body.push_back(instruction);
  }

  Value emitValue(Instruction instruction, std::uint32_t valueScope) {
    instruction.result = {static_cast<std::uint32_t>(values.size())};
    values.push_back({instruction.kind, valueScope, std::nullopt});
    emit(instruction);
    return instruction.result;
  }

  // For an instruction whose result depends on `operands` alone.
  Value emitOnce(const Instruction& instruction, std::span<const Value> operands,
                 std::uint32_t valueScope) {
    Key key{static_cast<Word>(instruction.op) | static_cast<Word>(instruction.kind) << 8 |
                static_cast<Word>(instruction.precision) << 16 | Word{instruction.mode} << 24,
            instruction.op == Op::Dot ? 0 : instruction.immediate};
    std::ranges::transform(operands, key.begin() + 2, &Value::id);
    Value& known = computed[key];
    if (!known || !scopeIsOpen[values[known.id].scope]) known = emitValue(instruction, valueScope);
    return known;
  }

  Value emitOnce(const Instruction& instruction) {
    return emitOnce(instruction, instruction.operands, scope());
  }

  void begin(Op op, Value condition = {}) {
    if (std::ssize(open) >= limits::kMaxShaderNesting)
      refuse("blocks and calls are nested more than " + std::to_string(open.size()) + " deep");
    const auto construct = static_cast<std::uint32_t>(shader.constructs.size());
    shader.constructs.emplace_back();
    emit({.op = op, .operands = {condition}, .immediate = construct});
    const std::uint32_t outerLoop = open.empty() ? 0 : open.back().loopSince;
    open.push_back({op, construct, newScope(), op == Op::Loop ? ++time : outerLoop});
  }

  // A store made before a loop began may have been replaced in an earlier round.
  Value heldBy(Variable variable) const {
    const Held& known = held[variable.id];
    const bool current = open.empty() || known.time >= open.back().loopSince;
    return known.value && scopeIsOpen[known.scope] && current ? known.value : Value{};
  }
};

Builder::Builder(Stage stage, std::shared_ptr<const std::string> source)
    : state_(std::make_unique<State>()) {
  state_->shader.stage = stage;
  state_->shader.source = std::move(source);
}

Builder::~Builder() = default;

void Builder::setLine(std::uint32_t line) {
  state_->line = line;
  if (line >= state_->reached.size()) state_->reached.resize(line + 1);
  state_->reached[line] = true;
}

void Builder::setPartOf(PartOf whole) {
  state_->partOf = whole;
}

void Builder::setPrecision(Precision precision) {
  state_->precision = precision;
}

void Builder::setInConstantExpression(bool inside) {
  state_->inConstantExpression = inside;
}

void Builder::keepUndefinedConstants() {
  state_->keepsUndefined = true;
}

Value Builder::constant(Kind kind, Word bits) {
  const Value value = state_->emitOnce({.op = Op::Constant, .kind = kind, .immediate = bits}, {},
                                       State::kEverywhere);
  state_->values[value.id].constant = bits;
  return value;
}

std::optional<Word> Builder::constantOf(Value value) const {
  return state_->infoOf(value).constant;
}

Kind Builder::kindOf(Value value) const {
  return state_->infoOf(value).kind;
}

Value Builder::op(Op op, Value a, Value b, Value c) {
  if (!isScalarOperation(op)) state_->refuse("not a scalar operation");
  Signature signature = signatureOf(op);
  if (op == Op::Select) signature.operands = signature.result = kindOf(b);
  const std::array given{a, b, c};
  std::array<Value, 3> operands{};
  std::array<Word, 3> bits{};
  bool allConstant = true;
  for (int i = 0; i < signature.arity; ++i) {
    operands[i] = given[i];
    state_->expect(given[i], op == Op::Select && i == 0 ? Kind::Integer : signature.operands);
    bits[i] = constantOf(given[i]).value_or(0);
    allConstant = allConstant && constantOf(given[i]);
  }
  if (allConstant && state_->folds(op, signature, bits))
    return constant(signature.result, operation(op, bits[0], bits[1], bits[2]));
  if (op == Op::Select && (constantOf(a) || b == c)) return bits[0] != 0 ? b : c;
  if (op == Op::Relax && state_->precision == Precision::High) return a;
  if (op == Op::IntAdd && constantOf(b) == 0U) return a;
  if (op == Op::IntAdd && constantOf(a) == 0U) return b;
  if (op == Op::IntMultiply && constantOf(b) == 1U) return a;
  const bool rounds = signature.result == Kind::Float && op != Op::Select;
  return state_->emitOnce({.op = op,
                           .kind = signature.result,
                           .precision = rounds ? state_->precision : Precision::High,
                           .mode = static_cast<std::uint8_t>(state_->partOf),
                           .operands = operands});
}

Value Builder::guard(Rule rule, Value value, Value b, Value c) {
  const std::optional<Word> second = constantOf(b);
  const std::optional<Word> third = constantOf(c);
  const bool isKept = second && third && keeps(rule, *second, *third);
  const bool staysUndefined = rule == Rule::NotReached || (state_->keepsUndefined && second &&
                                                           third && kindOf(value) == Kind::Float);
  if (isKept || (constantOf(value) && !staysUndefined)) return value;
  return state_->emitOnce({.op = Op::Guard,
                           .kind = kindOf(value),
                           .mode = static_cast<std::uint8_t>(rule),
                           .operands = {value, b, c}});
}

Value Builder::dot(std::span<const Value> a, std::span<const Value> b) {
  if (a.empty() || a.size() > 4 || a.size() != b.size()) state_->refuse("vectors differ in size");
  std::vector<Value> pairs;
  for (std::size_t i = 0; i < a.size(); ++i) pairs.insert(pairs.end(), {a[i], b[i]});
  for (const Value value : pairs) state_->expect(value, Kind::Float);
  const auto isConstant = [&](Value value) { return constantOf(value).has_value(); };
  if (a.size() == 1 || (state_->inConstantExpression && std::ranges::all_of(pairs, isConstant))) {
    Value sum = op(Op::Multiply, a[0], b[0]);
    for (std::size_t i = 1; i < a.size(); ++i) sum = op(Op::Add, sum, op(Op::Multiply, a[i], b[i]));
    return sum;
  }
  std::vector<Value>& all = state_->shader.dotOperands;
  const auto first = static_cast<std::uint32_t>(all.size());
  all.insert(all.end(), pairs.begin(), pairs.end());
  return state_->emitOnce({.op = Op::Dot,
                           .precision = state_->precision,
                           .mode = static_cast<std::uint8_t>(a.size()),
                           .immediate = first},
                          pairs, state_->scope());
}

Value Builder::derivative(Op axis, Value value, DerivativeControl control) {
  state_->expect(value, Kind::Float);
  if (constantOf(value) || state_->shader.stage != Stage::Fragment) return real(0);
  return state_->emitOnce({.op = axis == Op::DerivativeX ? axis : Op::DerivativeY,
                           .precision = state_->precision,
                           .mode = static_cast<std::uint8_t>(control),
                           .operands = {value}});
}

Value Builder::input(const Port& port) {
  std::vector<Port>& inputs = state_->shader.inputs;
  const auto index = static_cast<std::uint32_t>(std::ranges::find(inputs, port) - inputs.begin());
  if (index >= limits::kMaxShaderPorts) state_->refuse("the shader has too many inputs");
  if (index == inputs.size()) {
    inputs.push_back(port);
    symbols().inputLines.push_back(state_->line);
  }
  return state_->emitOnce({.op = Op::Input, .kind = port.kind, .immediate = index}, {},
                          State::kEverywhere);
}

Variable Builder::output(const Port& port) {
  const std::vector<Output>& outputs = state_->shader.outputs;
  const auto found = std::ranges::find(outputs, port, &Output::port);
  if (found != outputs.end()) return found->variable;
  addOutput(port, variable(port.kind));
  return outputs.back().variable;
}

void Builder::addOutput(const Port& port, Variable variable) {
  if (state_->kindOf(variable) != port.kind) state_->refuse("an output has the wrong type");
  if (state_->shader.outputs.size() >= limits::kMaxShaderPorts)
    state_->refuse("the shader has too many outputs");
  state_->shader.outputs.push_back({port, variable});
  symbols().outputLines.push_back(state_->line);
}

void Builder::discard() {
  const Value yes = boolean(true);
  store(output({.builtin = Builtin::Discarded, .kind = Kind::Integer}), yes);
}

Variable Builder::variables(std::span<const Kind> kinds) {
  std::vector<VariableInfo>& all = state_->shader.variables;
  if (all.size() + kinds.size() > limits::kMaxShaderVariables) {
    state_->refuse("the shader's variables hold more than " +
                   std::to_string(limits::kMaxShaderVariables) + " scalars");
  }
  const Variable first{static_cast<std::uint32_t>(all.size())};
  for (const Kind kind : kinds) all.push_back({kind});
  state_->held.resize(all.size());
  return first;
}

Variable Builder::table(std::span<const Value> constants) {
  const Variable first = variables({});
  for (const Value value : constants) {
    if (!constantOf(value)) state_->refuse("a constant is needed here");
    const Variable next = variable(kindOf(value));
    state_->shader.variables[next.id].initial = *constantOf(value);
  }
  return first;
}

Value Builder::load(Variable variable) {
  const Kind kind = state_->kindOf(variable);
  if (const Value known = state_->heldBy(variable)) return known;
  const Value value = state_->emitValue(
      {.op = Op::Load, .kind = kind, .immediate = variable.id, .extent = 1}, state_->scope());
  state_->held[variable.id] = {value, state_->scope(), state_->time};
  return value;
}

void Builder::store(Variable variable, Value value) {
  const Kind kind = state_->kindOf(variable);
  state_->expect(value, kind);
  state_->emit(
      {.op = Op::Store, .kind = kind, .operands = {value}, .immediate = variable.id, .extent = 1});
  state_->held[variable.id] = {value, state_->scope(), state_->time};
}

Value Builder::loadIndexed(Variable first, std::uint32_t extent, Value offset) {
  const Kind kind = state_->kindOf(first, extent);
  state_->expect(offset, Kind::Integer);
  if (const auto fixed = constantOf(offset)) return load(first + std::min(*fixed, extent - 1));
  return state_->emitValue({.op = Op::LoadIndexed,
                            .kind = kind,
                            .operands = {offset},
                            .immediate = first.id,
                            .extent = extent},
                           state_->scope());
}

void Builder::storeIndexed(Variable first, std::uint32_t extent, Value offset, Value value) {
  const Kind kind = state_->kindOf(first, extent);
  state_->expect(offset, Kind::Integer);
  if (const auto fixed = constantOf(offset))
    return store(first + std::min(*fixed, extent - 1), value);
  state_->expect(value, kind);
  state_->emit({.op = Op::StoreIndexed,
                .kind = kind,
                .operands = {value, offset},
                .immediate = first.id,
                .extent = extent});
  std::fill_n(state_->held.begin() + first.id, extent, State::Held{});
}

Value Builder::loadBuffer(std::uint32_t slot, Value offset, Kind kind, bool readOnly) {
  state_->expect(offset, Kind::Integer);
  const bool fixed = readOnly && slot != kWorkgroupSlot;
  const Instruction load{
      .op = Op::LoadBuffer, .kind = kind, .mode = fixed, .operands = {offset}, .immediate = slot};
  return fixed ? state_->emitOnce(load) : state_->emitValue(load, state_->scope());
}

void Builder::storeBuffer(std::uint32_t slot, Value offset, Value value) {
  state_->expect(offset, Kind::Integer);
  state_->expect(value, kindOf(value));
  state_->emit({.op = Op::StoreBuffer,
                .kind = kindOf(value),
                .operands = {offset, value},
                .immediate = slot});
}

Value Builder::bufferSize(std::uint32_t slot) {
  return state_->emitOnce({.op = Op::BufferSize, .kind = Kind::Integer, .immediate = slot});
}

Value Builder::atomic(AtomicOp op, std::uint32_t slot, Value offset, Value value, Value compare) {
  const Value zero = integer(0);
  const std::array operands{offset, value ? value : zero, compare ? compare : zero};
  for (const Value operand : operands) state_->expect(operand, Kind::Integer);
  return state_->emitValue({.op = Op::Atomic,
                            .kind = Kind::Integer,
                            .mode = static_cast<std::uint8_t>(op),
                            .operands = operands,
                            .immediate = slot},
                           state_->scope());
}

void Builder::barrier() {
  if (state_->shader.stage != Stage::Compute) state_->refuse("only a compute shader has barriers");
  state_->emit({.op = Op::Barrier});
}

void Builder::setWorkgroup(glm::uvec3 size, std::uint32_t memoryBytes) {
  const double invocations = static_cast<double>(size.x) * size.y * size.z;
  if (invocations < 1 || invocations > limits::kMaxWorkgroupInvocations ||
      memoryBytes > limits::kMaxWorkgroupBytes) {
    state_->refuse("the workgroup is empty, or larger than any device allows");
  }
  state_->shader.workgroupSize = size;
  state_->shader.workgroupBytes = memoryBytes;
}

std::array<Value, 4> Builder::texture(const TextureAccess& given) {
  TextureAccess access = given;
  TextureAccess::forEachOperand(access, [&](Value value) { state_->expect(value, kindOf(value)); });
  if (access.action == TextureAction::Sample && !access.lod && !access.dPdx[0]) {
    access.implicitGradients = state_->shader.stage == Stage::Fragment;
    state_->shader.needsQuads = state_->shader.needsQuads || access.implicitGradients;
    if (!access.implicitGradients) access.lod = real(0);
  }
  if (access.action == TextureAction::Size || access.action == TextureAction::Counts)
    access.kind = Kind::Integer;

  std::vector<TextureAccess>& all = state_->shader.textureAccesses;
  all.push_back(access);
  // Its result is only a token, which keeps it alive for the four that hand out its channels.
  const Value token = state_->emitValue(
      {.op = Op::Texture, .immediate = static_cast<std::uint32_t>(all.size() - 1)},
      state_->scope());
  std::array<Value, 4> channels{};
  for (std::uint32_t i = 0; i < 4; ++i) {
    channels[i] = state_->emitValue(
        {.op = Op::TextureResult, .kind = access.kind, .operands = {token}, .immediate = i},
        state_->scope());
  }
  return channels;
}

void Builder::beginIf(Value condition) {
  state_->expect(condition, Kind::Integer);
  state_->begin(Op::If, condition);
}

Label Builder::beginBlock() {
  state_->begin(Op::Block);
  return {state_->open.back().construct};
}

void Builder::beginLoop() {
  state_->begin(Op::Loop);
}

void Builder::beginElse() {
  if (state_->open.empty() || state_->open.back().op != Op::If) state_->refuse("else has no if");
  State::Open& construct = state_->open.back();
  state_->emit({.op = Op::Else, .immediate = construct.construct});
  state_->scopeIsOpen[construct.scope] = false;
  construct.op = Op::Else;
  construct.scope = state_->newScope();
}

void Builder::exit(Label label) {
  const auto block = std::ranges::find(state_->open, label.construct, &State::Open::construct);
  if (block == state_->open.end() || block->op != Op::Block) state_->refuse("nothing to leave");
  state_->emit({.op = Op::Exit, .immediate = label.construct});
}

void Builder::end() {
  if (state_->open.empty()) state_->refuse("nothing to end");
  const State::Open construct = state_->open.back();
  state_->open.pop_back();
  state_->scopeIsOpen[construct.scope] = false;
  state_->emit({.op = Op::End, .immediate = construct.construct});
}

Symbols& Builder::symbols() {
  return state_->shader.symbols;
}

Shader Builder::finish() {
  if (!state_->open.empty()) state_->refuse("a block is not closed");
  for (std::uint32_t line = 1; line < state_->reached.size(); ++line) {
    if (state_->reached[line]) symbols().linesReached.push_back(line);
  }
  schedule(state_->shader, state_->values.size());
  return std::move(state_->shader);
}

}  // namespace rp::ir
