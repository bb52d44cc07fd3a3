#include "labs/precision/lab.hpp"

#include <stdexcept>

namespace rp::precision {

Lab::Lab(Language language, const Features& features)
    : report_{{"language", nameOf(language)},
              {"subnormals", nullptr},
              {"shaderF16", features.f16 ? "supported" : "unsupported"},
              {"subgroups", features.subgroups ? "supported" : "unsupported"}} {
  for (const NamedStudies& studies :
       {behaviourStudies(language, features), geometryStudies(language)}) {
    for (const auto& named : studies)
      waiting_.push_back({"probes", named.first, [named] { return named.second; }});
  }
  const auto add = [&](const char* section, const std::vector<Function>& table,
                       const Arithmetic& rules) {
    for (const Function& function : table) {
      if (function.has(language == Language::Wgsl ? Function::GlslOnly : Function::WgslOnly) ||
          (function.has(Function::F32Only) && rules.isHalf()) ||
          (function.has(Function::NeedsSubgroups) && !features.subgroups)) {
        continue;
      }
      waiting_.push_back({section, function.name, [=] { return accuracyOf(function, rules); }});
    }
  };
  add("functions", functionTable(kF32), {language});
  add("outsideDomain", outsideDomainTable(), {language});
  if (features.f16) add("f16Functions", functionTable(kF16), {language, kF16});
}

Lab::Lab(Language language, Study expression) : report_{{"language", nameOf(language)}} {
  waiting_.push_back({"", "expression", [study = std::move(expression)] { return study; }});
}

const std::vector<Job>& Lab::jobs() {
  current_ = waiting_.at(0).make();
  return current_.jobs;
}

void Lab::observe(const std::vector<std::vector<std::uint32_t>>& bitsByJob) {
  std::vector<Results> results;
  for (const Job& job : current_.jobs) {
    const auto& bits = bitsByJob.at(results.size());
    if (bits.size() != 4 * job.size.pixelCount())
      throw std::logic_error("a job's results are cut short");
    results.push_back({job, bits});
  }
  record(current_.judge(results));
}

void Lab::giveUp(const std::string& reason) {
  record({{"verdict", "error"}, {"reason", reason}});
}

void Lab::record(Json result) {
  const Entry& entry = waiting_.at(0);
  // A run's verdict is about the device, which can conform on the part that has a bound.
  const bool conforms = result.contains("conforms") && result["conforms"] == true;
  ++verdicts_[conforms ? "pass" : result["verdict"].get<std::string>()];
  if (entry.name == "subnormals" && (result["outcome"] == "kept" || result["outcome"] == "flushed"))
    report_["subnormals"] = result["outcome"];
  (entry.section.empty() ? report_ : report_[entry.section])[entry.name] = std::move(result);
  waiting_.pop_front();
  current_ = {};
}

std::string Lab::report() const {
  const bool whole = waiting_.empty() && !verdicts_.contains("error");
  Json json = {{"verdict", whole && verdicts_.contains("pass") ? "pass" : "error"}};
  if (whole && !verdicts_.contains("pass") && !verdicts_.contains("fail"))
    json["reason"] = "Nothing here has a bound, so the device could not be judged.";
  if (verdicts_.contains("fail")) json["verdict"] = "fail";
  json.update(report_);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace rp::precision
