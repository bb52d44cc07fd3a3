#pragma once

#include "base/json.hpp"
#include "calls/call_log.hpp"
#include "judge/display.hpp"
#include "snapshot/baseline.hpp"

namespace rp::snapshot {

// Of the calls and their data, without what the device drew. Equal logs give equal pictures.
std::string callsDigest(const CallLog& log);

struct Difference {
  Json report;      // verdict, pixels, summary, changes and notes
  Picture picture;  // the expected one, faded, with the differing pixels in red
};

// One frame as the canonical device draws it. It is drawn when that is first needed, and once.
class Snapshot {
 public:
  explicit Snapshot(cmd::List list) : list_(std::move(list)) {}
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  const cmd::List& list() const { return list_; }
  const Picture& picture() { return drawn().picture; }
  // With the whole summary, and without findings.
  Baseline baseline();
  // Each has a `name`, which is blank or nan, and a `message`.
  Json faults();

  // The linter's, as in its report.
  const Json& findings();
  // A frame that asks for just what the baseline's did has none, and is not linted again.
  Json findingsNewSince(const Baseline& baseline);

  bool matches(const Picture& expected, const Baseline& baseline);
  Difference compare(const Picture& expected, Baseline baseline);

 private:
  struct Drawn {
    Picture picture;
    std::string overbright;
    std::vector<Footprint> footprints;
    std::vector<std::size_t> commandsWithNan;
  };

  const Drawn& drawn();
  const Summary& summary();
  std::string frameDigest();
  std::optional<std::string> nanMessage();

  cmd::List list_;
  std::optional<Drawn> drawn_;
  std::optional<Summary> summary_;
  std::shared_ptr<const Json> findings_;
};

}  // namespace rp::snapshot
