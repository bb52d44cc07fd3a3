// Writes a WGSL expression in GLSL ES. What is left over is refused by GLSL's front end.

#include <cstdio>

#include "labs/precision/own_function.hpp"
#include "wgsl/syntax.hpp"

namespace rp::precision {
namespace {

class Translator {
 public:
  using Tree = wgsl::Expression;
  using Form = Tree::Form;
  using Operator = wgsl::Operator;

  explicit Translator(const OwnFunction& from) : from_(from) {}

  std::optional<Pieces> run() {
    const std::string source = "\nconst value =\n" + joined(from_.pieces, '\n') + ";";
    const wgsl::SyntaxTree tree = wgsl::parse(source);
    write(*tree.declarations[0].value, from_.result.numbers);
    return faithful_ ? std::optional(out_) : std::nullopt;
  }

 private:
  static bool compares(Operator op) { return op >= Operator::Less && op <= Operator::NotEqual; }

  static std::optional<ValueType> constructed(const Tree& call) {
    if (call.templates.empty()) return wgslTypeNamed(call.name);
    std::optional<ValueType> shape = wgslTypeNamed(std::string(call.name) + "f");
    const std::optional<ValueType> scalar = wgslTypeNamed(call.templates[0].name);
    if (!shape || !scalar) return std::nullopt;
    shape->numbers = scalar->numbers;
    return shape;
  }

  static bool takesIntegers(std::string_view name) {
    constexpr std::array<std::string_view, 9> kNames = {"abs",    "sign", "min",  "max", "clamp",
                                                        "select", "vec2", "vec3", "vec4"};
    return std::ranges::find(kNames, name) != kNames.end();
  }

  // Empty for a whole number that takes the type of whatever it meets.
  std::optional<Numbers> numbersOf(const Tree& tree) const {
    if (tree.form == Form::Literal) {
      using enum Numbers;
      return std::array<std::optional<Numbers>, 7>{
          Boolean, std::nullopt, Float, Signed, Unsigned, Float, Float}[static_cast<std::size_t>(
          tree.literal.type)];
    }
    if (tree.form == Form::Name) {
      for (std::size_t i = 0; i < from_.parameters.size(); ++i)
        if (tree.name == parameterName(i)) return from_.parameters[i].type.numbers;
    }
    if (tree.form == Form::Call && constructed(tree)) return constructed(tree)->numbers;
    if (tree.form == Form::Call && !takesIntegers(tree.name)) return Numbers::Float;
    if (std::ranges::any_of(tree.operators, compares)) return Numbers::Boolean;
    const bool all = tree.form == Form::Chain || (tree.form == Form::Call && tree.name != "select");
    return numbersAmong(tree, all ? tree.operands.size() : (tree.form == Form::Call ? 2 : 1));
  }

  std::optional<Numbers> numbersAmong(const Tree& tree, std::size_t count) const {
    for (std::size_t i = 0; i < std::min(count, tree.operands.size()); ++i)
      if (const std::optional<Numbers> found = numbersOf(tree.operands[i])) return found;
    return std::nullopt;
  }

  void emit(std::string text, std::uint32_t line) {
    out_.push_back(from_.pieceAt(line));
    out_.back().text = std::move(text);
  }

  void writeLiteral(const Tree& tree, Numbers numbers) {
    const wgsl::Literal& literal = tree.literal;
    std::array<char, 32> digits{};
    std::snprintf(digits.data(), digits.size(), "%.16e",
                  literal.real + static_cast<double>(literal.whole));
    const std::string whole = std::to_string(literal.whole);
    const std::array<std::string, 4> spellings = {digits.data(), whole, whole + "u",
                                                  literal.whole != 0 ? "true" : "false"};
    emit(spellings[static_cast<std::size_t>(numbers)], tree.line);
  }

  // `$0` to `$2` stand for the operands. Other tokens are parted by blanks.
  void writeLike(std::string_view pattern, const Tree& call, Numbers numbers) {
    for (std::size_t at = 0; at < pattern.size();) {
      const std::string_view token = pattern.substr(at, pattern.find(' ', at) - at);
      at += token.size() + 1;
      if (token[0] == '$') {
        write(call.operands.at(token[1] - '0'), numbers);
      } else {
        emit(std::string(token), call.line);
      }
    }
  }

  void writeCall(const Tree& call, Numbers numbers) {
    constexpr std::pair<std::string_view, std::string_view> kPatterns[] = {
        {"select", "( $2 ? $1 : $0 )"},
        {"saturate", "clamp ( $0 , 0.0 , 1.0 )"},
        {"fma", "( $0 * $1 + $2 )"},
        {"round", "roundEven ( $0 )"},
        {"atan2", "atan ( $0 , $1 )"},
        {"inverseSqrt", "inversesqrt ( $0 )"},
        {"faceForward", "faceforward ( $0 , $1 , $2 )"},
        {"quantizeToF16", "unpackHalf2x16 ( packHalf2x16 ( vec2 ( $0 , 0.0 ) ) ) . x"}};
    for (const auto& [name, pattern] : kPatterns)
      if (call.name == name) return writeLike(pattern, call, numbers);
    std::optional<ValueType> type = constructed(call);
    if (!type) {
      type = wgslTypeNamed(std::string(call.name) + "f");
      if (type) type->numbers = numbers;
    }
    emit(type ? type->nameIn(Language::GlslEs) : std::string(call.name), call.line);
    emit("(", call.line);
    for (const Tree& operand : call.operands) {
      if (&operand != call.operands.data()) emit(",", call.line);
      write(operand, numbers);
    }
    emit(")", call.line);
  }

  // The first `count` operators of a chain, with their operands.
  void writeChain(const Tree& chain, std::size_t count, Numbers wanted) {
    constexpr std::array kSymbols = {"+",  "-", "*",  "/", "%",  "&",  "|",  "^",  "<<",
                                     ">>", "<", "<=", ">", ">=", "==", "!=", "&&", "||"};
    if (count == 0) return write(chain.operands[0], wanted);
    const Operator op = chain.operators[count - 1];
    const std::optional<Numbers> own = numbersAmong(chain, count + 1);
    const Numbers numbers = own.value_or(compares(op) ? Numbers::Signed : wanted);
    // GLSL's == gives one boolean for a whole vector.
    const bool hasVectors = from_.inputs().size() > from_.parameters.size() ||
                            from_.text.find("vec") != std::string::npos;
    if ((op == Operator::Divide && !own && numbers == Numbers::Float) ||
        ((op == Operator::Equal || op == Operator::NotEqual) && hasVectors))
      faithful_ = false;
    const bool byCall = op == Operator::Remainder && numbers == Numbers::Float;
    const std::uint32_t line = chain.operatorLines[count - 1];
    const std::string symbol = kSymbols.at(static_cast<std::size_t>(op));
    // Left to right, GLSL needs no parentheses round a run of sums or of products.
    const bool bare = count < chain.operators.size() && op <= Operator::Divide &&
                      (op <= Operator::Subtract) == (chain.operators[count] <= Operator::Subtract);
    if (byCall) emit("rp_remainder", line);
    if (!bare) emit("(", line);
    writeChain(chain, count - 1, numbers);
    emit(byCall ? "," : symbol, line);
    write(chain.operands[count], numbers);
    if (!bare) emit(")", line);
  }

  void write(const Tree& tree, Numbers wanted) {
    const Numbers numbers = numbersOf(tree).value_or(wanted);
    switch (tree.form) {
      case Form::Literal: return writeLiteral(tree, numbers);
      case Form::Name: return emit(std::string(tree.name), tree.line);
      case Form::Call: return writeCall(tree, numbers);
      case Form::Chain:
        faithful_ = faithful_ && tree.operators.size() <= kLongestChain;
        return faithful_ ? writeChain(tree, tree.operators.size(), numbers) : void();
      case Form::Member: return writeLike("$0 . " + std::string(tree.name), tree, numbers);
      case Form::Unary:
        return writeLike("( " + from_.pieceAt(tree.line).text + " $0 )", tree, numbers);
      case Form::Index:
        write(tree.operands[0], numbers);
        return writeLike("[ $1 ]", tree, Numbers::Signed);
    }
  }

  static constexpr std::size_t kLongestChain = 256;  // browsers refuse deeper GLSL

  const OwnFunction& from_;
  Pieces out_;
  bool faithful_ = true;
};

}  // namespace

std::optional<Pieces> translatedToGlsl(const OwnFunction& expression) {
  return Translator(expression).run();
}

}  // namespace rp::precision
