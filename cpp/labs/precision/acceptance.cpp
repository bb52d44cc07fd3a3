#include "labs/precision/acceptance.hpp"

#include <optional>

namespace rp::precision {
namespace {

using Node = Expression::Kind;
using Bounds = std::array<Interval, kMaxVariables>;

// The work grows as 3 to this power.
constexpr std::size_t kMaxChain = 7;

bool isSum(Node kind) {
  return kind == Node::Add || kind == Node::Subtract;
}

bool isProduct(Node kind) {
  return kind == Node::Multiply || kind == Node::Divide;
}

// The operands of a run of sums, or of products, with its parentheses taken away.
struct Chain {
  std::array<const Expression*, kMaxChain> terms{};
  std::array<bool, kMaxChain> inverted{};  // subtracted, or divided by
  std::size_t count = 0;                   // may be more than are held
  bool negated = false;
  bool ofSums;

  explicit Chain(const Expression& root) : ofSums(isSum(root.kind)) { collect(root, false); }

 private:
  void collect(const Expression& e, bool invert) {
    if (e.kind == Node::Negate) {
      negated = negated != !ofSums;
      collect(e.operands[0], invert != ofSums);
    } else if (ofSums ? isSum(e.kind) : isProduct(e.kind)) {
      collect(e.operands[0], invert);
      collect(e.operands[1], invert != (e.kind == Node::Subtract || e.kind == Node::Divide));
    } else if (count++ < kMaxChain) {
      terms[count - 1] = &e;
      inverted[count - 1] = invert;
    }
  }
};

const Expression& inheritedBy(std::size_t builtin) {
  static const std::vector<Expression> all = [] {
    std::vector<Expression> parsed;
    for (const Builtin& each : builtins())
      parsed.push_back(each.inherits.empty() ? Expression{} : parseModel(each.inherits));
    return parsed;
  }();
  return all[builtin];
}

void widen(std::optional<Interval>& found, Interval more) {
  found = found ? hull(*found, more) : more;
}

struct Exhaustive {
  const Arithmetic& rules;
  Bounds variables;

  Interval of(const Expression& e) const {
    switch (e.kind) {
      case Node::Number: return rules.correctlyRounded(Interval::point(e.number));
      case Node::Variable: return rules.flushed(variables[e.index]);
      case Node::Negate: return -of(e.operands[0]);
      case Node::Call: return called(e);
      default: break;
    }
    const Chain chain(e);
    if (chain.count == 2 || chain.count > kMaxChain) return asWritten(e);
    return chain.ofSums ? everySum(chain) : everyProduct(chain);
  }

 private:
  Interval quotient(Interval a, Interval b) const {
    const Interval direct = rules.divide(a, b);
    if (rules.language == Language::Wgsl) return direct;
    return hull(direct, rules.multiply(a, rules.divide(Interval::point(1), b)));
  }

  Interval asWritten(const Expression& e) const {
    const Interval a = of(e.operands[0]);
    const Interval b = of(e.operands[1]);
    if (isSum(e.kind)) return rules.add(a, e.kind == Node::Add ? b : -b);
    return e.kind == Node::Multiply ? rules.multiply(a, b) : quotient(a, b);
  }

  // A subset of the terms is a bit mask. Its results are those of every way to split it in two.
  Interval everySum(const Chain& chain) const {
    std::vector<std::optional<Interval>> sums(1U << chain.count);
    for (std::size_t i = 0; i < chain.count; ++i)
      sums[1U << i] = chain.inverted[i] ? -of(*chain.terms[i]) : of(*chain.terms[i]);
    for (unsigned set = 1; set < sums.size(); ++set) {
      for (unsigned part = (set - 1) & set; part > (set ^ part); part = (part - 1) & set)
        widen(sums[set], rules.add(*sums[part], *sums[set ^ part]));
    }
    return *sums.back();
  }

  // The same, with two results a subset: its product, and the reciprocal of that. Each exists only
  // where the subset has a term that can stand in the numerator.
  Interval everyProduct(const Chain& chain) const {
    std::vector<std::array<std::optional<Interval>, 2>> products(1U << chain.count);
    for (std::size_t i = 0; i < chain.count; ++i)
      products[1U << i][chain.inverted[i] ? 1 : 0] = of(*chain.terms[i]);
    for (unsigned set = 1; set < products.size(); ++set) {
      for (unsigned part = (set - 1) & set; part > 0; part = (part - 1) & set) {
        for (const int side : {0, 1}) {
          const auto& first = products[part][side];
          const auto& rest = products[set ^ part];
          if (first && rest[side]) widen(products[set][side], rules.multiply(*first, *rest[side]));
          if (first && rest[1 - side])
            widen(products[set][side], quotient(*first, *rest[1 - side]));
        }
      }
    }
    const Interval whole = *products.back()[0];
    return chain.negated ? -whole : whole;
  }

  Interval called(const Expression& e) const {
    const Builtin& builtin = builtins()[e.index];
    if (rules.language == Language::GlslEs && !builtin.boundInGlsl) return Interval::any();
    Operands x{};
    for (std::size_t i = 0; i < e.operands.size(); ++i) {
      x[i] = of(e.operands[i]);
      if (!x[i].isBounded()) return Interval::any();
    }
    std::optional<Interval> found;
    if (builtin.rule != nullptr) found = builtin.rule(rules, x);
    if (!builtin.inherits.empty())
      widen(found, Exhaustive{rules, {x[0], x[1], x[2]}}.of(inheritedBy(e.index)));
    return *found;
  }
};

}  // namespace

Interval acceptance(const Expression& expression, const Inputs& inputs, const Arithmetic& rules) {
  Exhaustive evaluator{rules, {}};
  std::ranges::transform(inputs, evaluator.variables.begin(), Interval::point);
  return evaluator.of(expression);
}

}  // namespace rp::precision
