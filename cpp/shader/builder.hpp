#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "shader/ir.hpp"

namespace rp::ir {

// A Block, for `exit` to leave.
struct Label {
  std::uint32_t construct = 0;
};

// Makes a Shader, one instruction after another. It folds constants, reuses a value that it has
// already computed, and drops what no output needs, so a front end can be naive. A shader past the
// limits on size or nesting, or an operand of the wrong kind, is an InputError.
class Builder {
 public:
  Builder(Stage stage, std::shared_ptr<const std::string> source);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder();

  // These four hold for the instructions that follow.
  void setLine(std::uint32_t line);
  void setPrecision(Precision precision);
  void setPartOf(PartOf whole);
  // A compiler must work out the language's constant expressions, and they are all folded. Any
  // other operation on constants may be left to the device, so only an exact one is folded.
  void setInConstantExpression(bool inside);
  // Where the language allows a constant expression to have an undefined result, that is not folded
  // either, so that its range and the linter show it.
  void keepUndefinedConstants();

  Value constant(Kind kind, Word bits);
  Value real(float value) { return constant(Kind::Float, wordOf(value)); }
  Value integer(std::int64_t value) { return constant(Kind::Integer, static_cast<Word>(value)); }
  Value boolean(bool value) { return integer(value ? 1 : 0); }
  std::optional<Word> constantOf(Value value) const;
  Kind kindOf(Value value) const;

  // Any operation up to Select.
  Value op(Op op, Value a, Value b = {}, Value c = {});
  Value guard(Rule rule, Value value, Value b, Value c);
  // One to four products, which a device may sum in any order.
  Value dot(std::span<const Value> a, std::span<const Value> b);
  Value derivative(Op axis, Value value, DerivativeControl control = DerivativeControl::Default);

  Value input(const Port& port);
  // Asking for a port again gives the same variable. It starts as 0.
  Variable output(const Port& port);
  // Several outputs can share a variable.
  void addOutput(const Port& port, Variable variable);
  // The invocation goes on as a helper, and its outputs and later stores are dropped.
  void discard();

  // They hold 0 when the invocation starts. One declared in a loop must be stored to each time.
  Variable variables(std::span<const Kind> kinds);
  Variable variable(Kind kind) { return variables({&kind, 1}); }
  // Variables that start with these constants, at no cost if they are never stored to.
  Variable table(std::span<const Value> constants);
  Value load(Variable variable);
  void store(Variable variable, Value value);
  // At `first + offset`, which has the kind of `first`. The offset is held below `extent`.
  Value loadIndexed(Variable first, std::uint32_t extent, Value offset);
  void storeIndexed(Variable first, std::uint32_t extent, Value offset, Value value);

  // Offsets are in bytes, and multiples of 4. Outside the binding a load gives 0, and a store is
  // dropped. `readOnly` promises that no invocation of this draw or dispatch stores to the buffer.
  Value loadBuffer(std::uint32_t slot, Value offset, Kind kind, bool readOnly);
  void storeBuffer(std::uint32_t slot, Value offset, Value value);
  Value bufferSize(std::uint32_t slot);
  // Gives the word's earlier value.
  Value atomic(AtomicOp op, std::uint32_t slot, Value offset, Value value = {}, Value compare = {});
  void barrier();
  void setWorkgroup(glm::uvec3 size, std::uint32_t memoryBytes);
  std::array<Value, 4> texture(const TextureAccess& access);

  // Each of these three is closed by `end`. A loop repeats until something exits a block round it,
  // so `break`, `continue` and `return` are all exits.
  void beginIf(Value condition);
  Label beginBlock();
  void beginLoop();
  void beginElse();
  void exit(Label label);
  void end();

  Symbols& symbols();
  Shader finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rp::ir
