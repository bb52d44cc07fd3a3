#include "glsl/parser.hpp"

#include "base/error.hpp"
#include "base/limits.hpp"
#include "glsl/preprocessor.hpp"

namespace rp::glsl {
namespace {

// The type whose `precision` statement also holds for this one.
Type precisionGroupOf(const Type& type) {
  return {.base = type.base == Base::Uint ? Base::Int : type.base, .sampler = type.sampler};
}

}  // namespace

std::unique_ptr<Unit> parse(ir::Stage stage, std::string_view source,
                            const std::vector<std::string>& extensions) {
  if (source.size() > limits::kMaxShaderSourceBytes)
    refuse(1, "it is longer than " + std::to_string(limits::kMaxShaderSourceBytes) + " bytes");
  auto unit = std::make_unique<Unit>();
  Preprocessed text = preprocess(source, extensions, unit->text);
  unit->stage = stage;
  unit->version = text.version;
  unit->enablesDrawBuffers = text.enablesDrawBuffers;
  unit->positionIsInvariant = text.allInvariant;
  Parser(std::move(text.tokens), *unit).parseUnit();
  return unit;
}

void Parser::parseUnit() {
  scopes_.emplace_back();
  declareBuiltIns();
  while (peek().kind != TokenKind::End)
    for (const Statement* declared : declaration()->children)
      unit_.globals.push_back(declared->symbol);
  unit_.floatPrecision = defaultPrecision({Base::Float});
}

const Token& Parser::peek(std::size_t ahead) const {
  return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
}

const Token& Parser::take() {
  if (peek().kind == TokenKind::End) unexpected();
  return tokens_[at_++];
}

bool Parser::accept(std::string_view text) {
  if (!peek().is(text)) return false;
  ++at_;
  return true;
}

void Parser::expect(std::string_view text) {
  if (!accept(text))
    refuse(peek().line, "expected " + inQuotes(text) + " but found " + inQuotes(peek().text));
}

std::string_view Parser::takeName() {
  constexpr std::size_t kLongestName = 1024;  // WebGL's limit
  if (peek().kind != TokenKind::Name || peek().text.size() > kLongestName) unexpected();
  return take().text;
}

void Parser::unexpected() const {
  refuse(peek().line, "did not expect " + inQuotes(peek().text));
}

void Parser::declare(std::string_view name, Meaning meaning) {
  meanings_[name].push_back(meaning);
  scopes_.back().names.push_back(name);
}

Parser::Meaning Parser::meaningOf(std::string_view name) const {
  const auto found = meanings_.find(name);
  return found == meanings_.end() || found->second.empty() ? Meaning{} : found->second.back();
}

void Parser::closeScope() {
  for (const std::string_view name : scopes_.back().names) meanings_[name].pop_back();
  scopes_.pop_back();
}

void Parser::setDefaultPrecision(const Type& type, Precision precision) {
  const Type group = precisionGroupOf(type);
  auto& precisions = scopes_.back().precisions;
  std::erase_if(precisions, [&](const auto& entry) { return entry.first == group; });
  precisions.emplace_back(group, precision);
}

Precision Parser::defaultPrecision(const Type& type) const {
  if (type.base == Base::Bool || type.base >= Base::Struct) return Precision::None;
  const Type group = precisionGroupOf(type);
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope)
    for (const auto& [other, precision] : scope->precisions)
      if (other == group) return precision;
  if (type.base == Base::Sampler) return Precision::Low;
  const bool fragmentInteger = unit_.stage == ir::Stage::Fragment && group.base == Base::Int;
  return fragmentInteger ? Precision::Medium : Precision::High;
}

}  // namespace rp::glsl
