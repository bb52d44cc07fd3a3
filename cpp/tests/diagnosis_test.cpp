#include "diagnose/diagnosis.hpp"

#include "judge/exact.hpp"
#include "tests/simulated_device.hpp"
#include "tests/support.hpp"

namespace rp::test {
namespace {

constexpr Size kSize{75, 54};

std::vector<Finding> diagnosisOf(const SceneSubject& subject, const Image& device) {
  return diagnose(subject, device, judgeExact(*subject.prediction, device).causes);
}

std::vector<Finding> diagnosisOf(const SceneSubject& subject, const std::string& fault) {
  const Simulation simulation(subject, readFault(fault, *subject.scene, subject.tick));
  EXPECT_TRUE(simulation.shows()) << fault;
  return diagnosisOf(subject, simulation.image());
}

TEST(Diagnosis, NamesEachFaultAlone) {
  const SceneSubject subject = subjectOf(builtIn("fault-gallery", kSize));
  for (const FaultKind kind : allOf<FaultKind>()) {
    const std::vector<Finding> findings = diagnosisOf(subject, std::string(nameOf(kind)));
    ASSERT_FALSE(findings.empty()) << nameOf(kind);
    EXPECT_EQ(nameOf(findings[0].fault), nameOf(kind));
    EXPECT_EQ(findings[0].remaining, 0U) << nameOf(kind);
  }
}

TEST(Diagnosis, EstimatesAmountsOnADeviceThatSnapsCoarsely) {
  const SceneSubject subject = subjectOf(builtIn("two-boxes", kSize), {.subpixelBits = 4}, 120);
  EXPECT_NEAR(diagnosisOf(subject, "scaled-color=1.001").at(0).amount.value(), 1.001, 1e-6);
  EXPECT_NEAR(diagnosisOf(subject, "scaled-light=0.97").at(0).amount.value(), 0.97, 1e-5);
  EXPECT_NEAR(diagnosisOf(subject, "pixel-offset=-0.3").at(0).amount.value(), -0.3, 0.01);
  EXPECT_EQ(diagnosisOf(subject, "wrong-tick=-1").at(0).amount.value(), -1);

  const Frame offset = shifted(subject.frame(), {1.37, -0.21});
  const Finding finding =
      diagnosisOf(subject, SimulatedDevice{subject.prediction->profile()}.draw(offset)).at(0);
  EXPECT_NEAR(finding.offsetPx->x, 1.37, 0.02);
  EXPECT_NEAR(finding.offsetPx->y, -0.21, 0.02);
}

TEST(Diagnosis, MarksFaultsThatTheFrameCannotTellApart) {
  Scene scene = builtIn("two-boxes", kSize);
  scene.ambient = 0;
  const std::vector<Finding> findings = diagnosisOf(subjectOf(scene), "scaled-light");
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_TRUE(findings[0].tied && findings[1].tied);
  EXPECT_FALSE(diagnosisOf(subjectOf(builtIn("two-boxes", kSize)), "scaled-light").at(0).tied);
}

TEST(Diagnosis, IsEmptyWhenNothingKnownFits) {
  const SceneSubject subject = subjectOf(builtIn("two-boxes", kSize));
  Image device = subject.prediction->render().image;
  Random random(1);
  for (glm::vec4& pixel : device.colorAndId) pixel.g *= static_cast<float>(random.between(1.1, 2));
  EXPECT_TRUE(diagnosisOf(subject, device).empty());
}

TEST(Faults, SomeCannotShowInSomeScenes) {
  const SceneSubject subject = subjectOf(builtIn("two-boxes"));
  for (const char* fault : {"row-padding", "reversed-culling", "provoking-vertex",
                            "affine-interpolation", "scaled-color=1"}) {
    EXPECT_FALSE(Simulation(subject, readFault(fault, *subject.scene, 0)).shows()) << fault;
  }
}

TEST(Faults, AreReadWithCare) {
  const Scene scene = builtIn("two-boxes");
  const auto refusal = [&](const char* text) {
    return refusalOf([&] { readFault(text, scene, 0); });
  };
  EXPECT_TRUE(contains(refusal("scaled-colour"), "did you mean \"scaled-color\""));
  EXPECT_TRUE(contains(refusal("flipped-y=2"), "takes no amount"));
  EXPECT_TRUE(contains(refusal("scaled-color=1,5"), "not a comma"));
  EXPECT_TRUE(contains(refusal("scaled-color="), "not a number"));
  EXPECT_TRUE(contains(refusal("wrong-tick=-1"), "outside ticks"));
  EXPECT_EQ(readFault("pixel-offset=.125", scene, 0).amount, 0.125);
}

TEST(Diagnosis, ASampleOfRowsTellsWhetherAFaultWillBeNamed) {
  const SceneSubject subject = subjectOf(builtIn("fault-gallery", {{400, 288}}));
  for (const FaultKind kind : {FaultKind::FlippedY, FaultKind::SwappedChannels})
    EXPECT_FALSE(isBeyondDiagnosis(subject, Simulation(subject, Fault{kind}).image()));
  Image device = subject.prediction->render().image;
  EXPECT_FALSE(isBeyondDiagnosis(subject, device));
  for (std::size_t i = 0; i < device.colorAndId.size(); ++i) device.colorAndId[i].g += 1 + i % 7;
  EXPECT_TRUE(isBeyondDiagnosis(subject, device));
}

}  // namespace
}  // namespace rp::test
