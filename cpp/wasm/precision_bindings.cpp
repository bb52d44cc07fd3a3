// The precision lab in JavaScript. web/labs/precision/types.ts declares the shape of a job.

#include "labs/precision/lab.hpp"
#include "wasm/convert.hpp"

namespace rp::wasm {
namespace {

using namespace precision;
using Text = const std::string&;

val jobsOf(Lab& lab) {
  val jobs = val::array();
  for (const Job& job : lab.jobs()) {
    val passes = val::array();
    for (const precision::Pass& pass : job.passes) {
      val entry = val::object();
      entry.set("results", val::array(pass.results));
      entry.set("clip", pass.clip);
      entry.set("varying", pass.varying);
      entry.set("invariant", pass.invariant);
      entry.set("depthEqual", pass.depthEqual);
      passes.call<void>("push", entry);
    }
    val entry = sized(job.size);
    entry.set("passes", passes);
    entry.set("inputs", typedArray<std::uint32_t>(job.inputs));
    entry.set("inputsPerSample", job.inputsPerSample);
    entry.set("sampleSidePx", job.sampleSidePx);
    entry.set("compute", job.compute);
    entry.set("half", job.half);
    entry.set("feature", job.feature);
    entry.set("declarations", job.declarations);
    entry.set("vertices", typedArray<float>(job.vertices));
    jobs.call<void>("push", entry);
  }
  return jobs;
}

void observe(Lab& lab, const val& bitsByJob) {
  std::vector<std::vector<std::uint32_t>> bits;
  for (const val& each : emscripten::vecFromJSArray<val>(bitsByJob))
    bits.push_back(vectorFrom<std::uint32_t>(each));
  lab.observe(bits);
}

InputRanges rangesFrom(const val& ranges) {
  InputRanges byName;
  for (const val& range : emscripten::vecFromJSArray<val>(ranges))
    byName[range["name"].as<std::string>()] = {range["low"].as<double>(),
                                               range["high"].as<double>()};
  return byName;
}

Lab expressionLab(Text language, Text text, const val& ranges) {
  return {enumFrom<Language>(language),
          ownExpression(text, rangesFrom(ranges), enumFrom<Language>(language))};
}

std::string outlineFor(Text text, const val& ranges) {
  return outlineOf(text, rangesFrom(ranges)).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

EMSCRIPTEN_BINDINGS(precision) {
  emscripten::function("expressionLab", expressionLab);
  emscripten::function("outlineOf", outlineFor);
  emscripten::class_<Lab>("Lab")
      .constructor(+[](Text language, bool f16, bool subgroups) {
        return Lab(enumFrom<Language>(language), Features{f16, subgroups});
      })
      .function("remaining", &Lab::remaining)
      .function("nextName", &Lab::nextName)
      .function("jobs", jobsOf)
      .function("observe", observe)
      .function("giveUp", &Lab::giveUp)
      .function("report", &Lab::report);
}

}  // namespace rp::wasm
