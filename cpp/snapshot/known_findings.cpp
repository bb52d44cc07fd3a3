#include "snapshot/known_findings.hpp"

#include <nlohmann/json.hpp>

#include "snapshot/words.hpp"

namespace rp::snapshot {
namespace {

std::string lineOfFinding(const Json& finding) {
  constexpr std::size_t kLongestSourceBytes = 240;
  const std::string source =
      finding.at("source").is_null() ? "" : finding["source"].get<std::string>();
  const std::string code =
      oneLine(trimmed(source.substr(0, source.find("//"))), kLongestSourceBytes);
  return finding.at("kind").get<std::string>() + (code.empty() ? "" : ": " + code);
}

}  // namespace

std::vector<std::string> findingLines(const Json& findings) {
  std::vector<std::string> lines(findings.size());
  std::ranges::transform(findings, lines.begin(), lineOfFinding);
  std::ranges::sort(lines);
  return lines;
}

Json newFindings(const Json& findings, const Baseline& baseline) {
  std::multiset<std::string> known(baseline.findings.begin(), baseline.findings.end());
  Json fresh = Json::array();
  for (const Json& finding : findings) {
    if (!known.extract(lineOfFinding(finding))) fresh.push_back(finding);
  }
  return fresh;
}

}  // namespace rp::snapshot
