#pragma once

#include "base/random.hpp"
#include "labs/precision/expression.hpp"

namespace rp::precision {

// Where an input is drawn from.
struct InputDomain {
  enum class Spread : std::uint8_t { Even, Binades, SignedBinades, Whole };

  double low;
  double high;
  Spread spread = Spread::Even;

  // The part of it that a format holds.
  InputDomain within(const FloatFormat& format) const;
  bool holds(double x) const;
  double draw(Random& random, const FloatFormat& format) const;
  // Its ends, and those of zero, one, powers of two and their neighbours that it holds.
  std::vector<double> edgeCases(const FloatFormat& format) const;
  std::string text() const;
};

// `count` seeded rows, and then combinations of edge cases.
using InputRow = std::vector<double>;
std::vector<InputRow> drawRows(std::span<const InputDomain> domains, const FloatFormat& format,
                               std::size_t count);
// The same, for the inputs a to g.
std::vector<Inputs> drawInputs(std::span<const InputDomain> domains, const FloatFormat& format,
                               std::size_t count);
// As Job::overSamples takes them, with `last` after each row.
std::vector<float> packInputs(std::span<const Inputs> rows, double last = 0);

}  // namespace rp::precision
