#include "labs/precision/domain.hpp"

namespace rp::precision {
namespace {

constexpr std::size_t kMaxEdgeRows = 2048;

}  // namespace

InputDomain InputDomain::within(const FloatFormat& format) const {
  const bool byBinades = spread == Spread::Binades || spread == Spread::SignedBinades;
  return {format.roundedUp(std::max(low, byBinades ? format.spacing(0) : -format.largest())),
          format.roundedDown(std::min(high, format.largest())), spread};
}

bool InputDomain::holds(double x) const {
  if (spread == Spread::SignedBinades) x = std::abs(x);
  if (spread == Spread::Whole && x != std::floor(x)) return false;
  return x >= low && x <= high;
}

double InputDomain::draw(Random& random, const FloatFormat& format) const {
  if (spread == Spread::Whole) return std::floor(random.between(low, high + 1));
  if (spread == Spread::Even)
    return std::clamp(format.roundedDown(random.between(low, high)), low, high);
  while (true) {
    const int exponent = exponentOf(low) + random.below(exponentOf(high) - exponentOf(low) + 1);
    const double x = format.roundedDown(random.between(1, 2) * powerOfTwo(exponent));
    if (holds(x)) return spread == Spread::SignedBinades && random.below(2) == 0 ? -x : x;
  }
}

std::vector<double> InputDomain::edgeCases(const FloatFormat& format) const {
  std::vector<double> cases;
  // An integer need not be one that the format holds.
  if (spread == Spread::Whole && format.roundedDown(low) != low) cases.push_back(low);
  if (spread == Spread::Whole && format.roundedDown(high) != high) cases.push_back(high);
  for (const double centre : {low, high, 0.0, format.leastNormal(), 0.5, 1.0, 1.5, 2.0, 2.5}) {
    const double gap = format.spacing(centre);
    for (const double x : {centre, centre - gap, centre + gap, -centre}) {
      // Binades never reach zero, but one that starts with the subnormals stands for it too.
      const bool held = holds(x) || (x == 0 && low > 0 && low < format.leastNormal());
      if (held && format.roundedDown(x) == x && std::ranges::find(cases, x) == cases.end())
        cases.push_back(x);
    }
  }
  return cases;
}

std::string InputDomain::text() const {
  return (spread == Spread::SignedBinades ? "±[" : "[") + shortNumber(low) + ", " +
         shortNumber(high) + "]";
}

namespace {

template <class Row>
std::vector<Row> drawLike(const Row& blank, std::span<const InputDomain> domains,
                          const FloatFormat& format, std::size_t count) {
  Random random(1);
  std::vector<Row> rows(count, blank);
  for (Row& row : rows) {
    for (std::size_t i = 0; i < domains.size(); ++i) row[i] = domains[i].draw(random, format);
  }

  std::vector<std::vector<double>> cases;
  std::size_t combinations = 1;
  for (const InputDomain& domain : domains)
    combinations =
        std::min(combinations * cases.emplace_back(domain.edgeCases(format)).size(), kMaxEdgeRows);
  for (std::size_t n = 0; n < combinations; ++n) {
    Row& row = rows.emplace_back(blank);
    std::size_t digits = n;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const std::size_t choices = cases[i].size();
      row[i] = cases[i][combinations < kMaxEdgeRows ? digits % choices
                                                    : random.below(static_cast<int>(choices))];
      digits /= choices;
    }
  }
  return rows;
}

}  // namespace

std::vector<InputRow> drawRows(std::span<const InputDomain> domains, const FloatFormat& format,
                               std::size_t count) {
  return drawLike(InputRow(domains.size()), domains, format, count);
}

std::vector<Inputs> drawInputs(std::span<const InputDomain> domains, const FloatFormat& format,
                               std::size_t count) {
  return drawLike(Inputs{}, domains, format, count);
}

std::vector<float> packInputs(std::span<const Inputs> rows, double last) {
  std::vector<float> packed;
  packed.reserve(rows.size() * (kMaxVariables + 1));
  for (const Inputs& row : rows) {
    for (const double x : row) packed.push_back(static_cast<float>(x));
    packed.push_back(static_cast<float>(last));
  }
  return packed;
}

}  // namespace rp::precision
