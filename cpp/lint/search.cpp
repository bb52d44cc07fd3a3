#include "lint/search.hpp"

#include "lint/suspects.hpp"
#include "lint/trials.hpp"

namespace rp::lint {
namespace {

// How many visibly changed pixels make a finding, unless the result is undefined.
constexpr std::size_t kLeastAreaPixels = 16;
// A finding's map, and the noise, take in fainter changes too: a device may fall between trials.
constexpr int kMappedSteps = 2;
constexpr std::size_t kMostFindings = 50;

using Suspects = std::span<const Suspect>;

class Search {
 public:
  explicit Search(const cmd::List& list) : list_(list), trials_(list) {
    Outcome outcome = trials_.run({.surveys = true}, 0);
    found_.picture = std::move(outcome.picture);
    survey_ = std::move(outcome.tallies);
  }

  Findings run(Noise noise) {
    const std::vector<Suspect> certain = suspectsSeen(survey_, kUndefined | kOnBoundaries);
    split(certain, [&](Suspects some) { return changesVisibly(some); });

    // One trial clears most frames of all the hazards that every frame has.
    const std::array everywhere{suspectsSeen(survey_, setOf(Hazard::Extrapolated)),
                                suspectsInCode(list_, Hazard::Trigonometry),
                                suspectsInCode(list_, Hazard::LowPrecision),
                                suspectsInCode(list_, Hazard::Rounding)};
    std::vector<Suspect> all;
    for (const std::vector<Suspect>& some : everywhere)
      all.insert(all.end(), some.begin(), some.end());
    const auto& [extrapolated, trigonometry, lowPrecision, rounding] = everywhere;
    if (doesMoreThanMoveEdges(all, explained(kOfDepth)) ||
        doesMoreThanMoveEdges(ofUniforms(trigonometry), explained(kOfDepth))) {
      split(extrapolated,
            [&](Suspects some) { return doesMoreThanMoveEdges(some, explained(~HazardSet{0})); });
      split(trigonometry,
            [&](Suspects some) { return doesMoreThanMoveEdges(some, explained(kOfDepth)); });
      findFirstOfChains(lowPrecision, kOfDepth | kOnBoundaries |
                                          setOf(Hazard::Trigonometry, Hazard::LowPrecision));
      findFirstOfChains(rounding, ~HazardSet{0});
    }

    if (noise == Noise::Mapped) mapNoise();
    std::ranges::stable_sort(found_.list, std::greater(),
                             [](const Finding& finding) { return countOf(finding.pixels); });
    return std::move(found_);
  }

 private:
  static Plan planOf(Suspects suspects, int variant) {
    Plan plan{.variant = variant};
    for (const Suspect& suspect : suspects)
      for (const Site& site : suspect.sites) plan.change(site);
    return plan;
  }

  // Those at a line where a draw takes one sine or cosine for all of its pixels.
  static std::vector<Suspect> ofUniforms(Suspects trigonometry) {
    std::vector<Suspect> some;
    std::ranges::copy_if(trigonometry, std::back_inserter(some), [](const Suspect& suspect) {
      const Site& site = suspect.sites.front();
      return std::ranges::any_of(site.shader->perDraw, [&](const ir::Instruction& each) {
        return each.line == site.line && (each.op == ir::Op::Sin || each.op == ir::Op::Cos);
      });
    });
    return some;
  }

  static std::size_t firstCommandOf(Suspects suspects) {
    return std::ranges::min(suspects, {}, &Suspect::firstCommand).firstCommand;
  }

  // The search comes back to the trials of its last few sets of suspects.
  const Picture& tried(Suspects suspects, int variant) {
    constexpr std::size_t kMostKept = 8;
    const std::tuple key(suspects.front().sites.front(), suspects.back().sites.front(),
                         suspects.size(), variant);
    if (pictures_.size() > kMostKept && !pictures_.contains(key)) pictures_.clear();
    const auto [entry, isNew] = pictures_.try_emplace(key);
    if (isNew)
      entry->second = trials_.run(planOf(suspects, variant), firstCommandOf(suspects)).picture;
    return entry->second;
  }

  PixelMap explained(HazardSet hazards) const {
    PixelMap map;
    for (const Finding& finding : found_.list) {
      if ((setOf(finding.site.hazard) & hazards) != 0) include(map, finding.pixels);
    }
    return map;
  }

  static int variantsFor(Suspects suspects) {
    const bool leavesDomain = std::ranges::any_of(
        suspects, [](const Suspect& each) { return each.hazard() <= Hazard::InvalidOperation; });
    return leavesDomain ? Plan::kScattered + 1 : Plan::kVariants;
  }

  bool changesVisibly(Suspects suspects) {
    const bool isUndefined = std::ranges::any_of(
        suspects, [](const Suspect& each) { return (setOf(each.hazard()) & kUndefined) != 0; });
    PixelMap changed;
    for (int variant = 0; variant < variantsFor(suspects); ++variant) {
      include(changed, changedBy(kVisibleSteps, found_.picture, tried(suspects, variant)));
      if (countOf(changed) >= (isUndefined ? 1 : kLeastAreaPixels)) return true;
    }
    include(found_.noise, changed);
    return false;
  }

  bool doesMoreThanMoveEdges(Suspects suspects, const PixelMap& ignored) {
    if (suspects.empty()) return false;
    // A hash of one value for a whole area may by chance come out as it was.
    const bool areWaves = std::ranges::all_of(
        suspects, [](const Suspect& each) { return each.hazard() == Hazard::Trigonometry; });
    for (int variant = 0; variant < (areWaves ? Plan::kVariants : 1); ++variant) {
      const Picture& picture = tried(suspects, variant);
      PixelMap changed = changedBeyondEdges(found_.picture, picture);
      exclude(changed, ignored);
      if (countOf(changed) >= kLeastAreaPixels) return true;
      include(found_.noise, changedBy(kMappedSteps, found_.picture, picture));
    }
    return false;
  }

  // Halves the suspects until each one that shows by itself is found.
  template <class Shows>
  void split(Suspects suspects, Shows shows) {
    if (suspects.empty() || found_.list.size() == kMostFindings || !shows(suspects)) return;
    if (suspects.size() == 1) return convict(suspects, suspects[0]);
    split(suspects.first(suspects.size() / 2), shows);
    split(suspects.subspan(suspects.size() / 2), shows);
  }

  // Errors add up along a chain of lines, and each line after the first that shows would show too.
  // So this blames the line with which the lines up to it begin to show, and looks on for others
  // that show elsewhere.
  void findFirstOfChains(Suspects suspects, HazardSet explainers) {
    while (found_.list.size() < kMostFindings) {
      const PixelMap ignored = explained(explainers);
      if (!doesMoreThanMoveEdges(suspects, ignored)) return;
      const std::size_t count = *std::ranges::partition_point(
          std::views::iota(std::size_t{1}, suspects.size()), [&](std::size_t first) {
            return !doesMoreThanMoveEdges(suspects.first(first), ignored);
          });
      // Its map is that of the whole chain, through its own shader.
      std::size_t end = count;
      while (end < suspects.size() &&
             suspects[end].sites[0].shader == suspects[count - 1].sites[0].shader)
        ++end;
      convict(suspects.first(end), suspects[count - 1]);
      suspects = suspects.subspan(end);
    }
  }

  void convict(Suspects together, const Suspect& blamed) {
    Finding finding{blamed.sites.front()};
    PixelMap visible;
    Tallies tallies;
    const int variants = variantsFor(together);
    for (int variant = 0; variant < variants; ++variant) {
      // The last trial also looks for an invocation at a pixel that shows.
      Outcome outcome;
      if (variant + 1 < variants) {
        outcome.picture = tried(together, variant);
      } else {
        Plan plan = planOf(together, variant);
        plan.focus = visible;
        outcome = trials_.run(plan, firstCommandOf(together));
      }
      include(visible, changedBy(kVisibleSteps, found_.picture, outcome.picture));
      include(finding.pixels, changedBy(kMappedSteps, found_.picture, outcome.picture));
      tallies = std::move(outcome.tallies);
    }

    std::optional<Sighting> best;
    for (const Site& site : blamed.sites) {
      const std::optional<Sighting>& own =
          (tallies[site].best ? tallies[site] : survey_[site]).best;
      if (own && (!best || own->isBetterThan(*best)))
        std::tie(finding.site, best) = std::pair(site, own);
    }
    finding.sighting = best.value_or(Sighting{blamed.firstCommand});
    if (finding.site.hazard == Hazard::LowPrecision)
      finding.sighting.line =
          std::exchange(finding.site.line, qualifyingLine(*finding.site.shader, finding.site.line));
    add(std::move(finding));
  }

  void add(Finding finding) {
    const Hazard hazard = finding.site.hazard;
    // An infinity was made earlier. A function that fails within the triangle fails outside it too.
    if (hazard == Hazard::InvalidOperation || hazard == Hazard::ExtrapolatedOperand) {
      PixelMap fresh = finding.pixels;
      exclude(fresh, explained(kUndefined));
      if (countOf(fresh) == 0) return;
    }
    std::erase_if(found_.list, [&](const Finding& earlier) {
      const bool isSameFailure = earlier.site.hazard == Hazard::ExtrapolatedOperand &&
                                 earlier.site.shader == finding.site.shader &&
                                 earlier.sighting.line == finding.site.line &&
                                 (setOf(hazard) & kUndefined) != 0;
      return isSameFailure && !finding.sighting.isBorderline;
    });
    const auto same = std::ranges::find_if(found_.list, [&](const Finding& earlier) {
      return earlier.site.shader == finding.site.shader && earlier.site.line == finding.site.line &&
             textOf(earlier.site.hazard).kind == textOf(hazard).kind;
    });
    if (same == found_.list.end()) {
      found_.list.push_back(std::move(finding));
    } else {
      include(same->pixels, finding.pixels);
    }
  }

  // Devices that lean as far as they may to either side: in where vertices and samples fall, in how
  // lines are shaped and slopes taken, and in the level of detail.
  void mapNoise() {
    constexpr float kShiftPx = 1.0F / 16;
    const std::vector<Suspect> lookups = suspectsInCode(list_, Hazard::LevelOfDetail);
    for (int variant = 0; variant < 4; ++variant) {
      Device device = Device::canonical(list_.api);
      if (variant % 2 == 1) {
        device.raster.subpixelBits = 4;
        device.derivatives = Derivatives::Coarse;
        device.lineShape = LineShape::Parallelogram;
      }
      if (variant == 2) {
        for (glm::ivec2& position : device.samplePositions) position.y = 8 - position.y;
      }
      if (variant == 3) device.sampleDepths = SampleDepths::MirroredInX;
      const glm::vec2 shiftPx(variant % 2 == 0 ? kShiftPx : -kShiftPx,
                              variant % 3 == 0 ? kShiftPx : -kShiftPx);
      const Picture picture =
          trials_.runElsewhere(variant < 2 ? planOf(lookups, variant) : Plan{}, device, shiftPx);
      include(found_.noise, changedBy(kMappedSteps, found_.picture, picture));
    }
    exclude(found_.noise, explained(~HazardSet{0}));
  }

  const cmd::List& list_;
  Trials trials_;
  Tallies survey_;
  Findings found_;
  std::map<std::tuple<Site, Site, std::size_t, int>, Picture> pictures_;
};

}  // namespace

Findings findHazards(const cmd::List& list, Noise noise) {
  return Search(list).run(noise);
}

}  // namespace rp::lint
