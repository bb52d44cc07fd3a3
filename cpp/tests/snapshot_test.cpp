#include "snapshot/snapshot.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/random.hpp"
#include "tests/page_support.hpp"

namespace rp::snapshot_test {
namespace {

using snapshot::Snapshot;
using test::page::Page;
using Script = std::function<void(Page&, bool changed)>;

constexpr std::string_view kTinted = "uniform vec3 tint;\nvoid main() { color = vec4(tint, 1.0); }";

cmd::List listOf(const Script& script, bool changed) {
  Page page;
  script(page, changed);
  return page.list();
}

// By way of the baseline's text, as in a test.
Json differenceOf(const Script& script, std::string* text = nullptr) {
  Snapshot older(listOf(script, false));
  Snapshot newer(listOf(script, true));
  const std::string written = snapshot::writeBaseline(older.baseline());
  EXPECT_LT(written.size(), 100'000U);
  EXPECT_TRUE(older.matches(older.picture(), snapshot::readBaseline(written)));
  if (text != nullptr) *text = written;
  return newer.compare(older.picture(), snapshot::readBaseline(written)).report;
}

std::vector<std::string> messagesOf(const Script& script) {
  std::vector<std::string> messages;
  const Json report = differenceOf(script);
  for (const Json& change : report["changes"]) messages.push_back(change["message"]);
  return messages;
}

using Lines = std::vector<std::string>;

TEST(Snapshot, ChangesAreNamedAndOrderedByTheirEffects) {
  const Json report = differenceOf([](Page& page, bool changed) {
    page.use(kTinted).set("tint", {0.4, changed ? 0.25 : 0.5, 0}).draw({0, 0, 2, 2});
    page.set("tint", {changed ? 1 : 0, 0, 0}).draw({8, 8, 4, 4});  // the next draw hides it
    page.use("uniform float roughness, unused;\nvoid main() { color = vec4(roughness); }");
    page.set("roughness", {changed ? 0.45 : 0.4})
        .set("unused", {changed ? 1 : 0})
        .draw({8, 8, 8, 8});
  });
  EXPECT_EQ(report["verdict"], "fail");
  EXPECT_EQ(report["pixels"], 68);
  ASSERT_EQ(report["changes"].size(), 3U);
  EXPECT_EQ(report["changes"][0], Json::parse(R"({"kind": "uniform", "draw": 2, "name": "roughness",
    "before": 0.4, "after": 0.45, "pixels": 64, "exact": true, "draws": [2],
    "message": "draw 2 (drawArrays with program 2): uniform `roughness` 0.4 → 0.45, 64 pixels"})"));
  EXPECT_EQ(report["changes"][1]["after"], Json({0.4, 0.25, 0}));
  EXPECT_EQ(report["changes"][1]["pixels"], 4);
  EXPECT_EQ(report["changes"][2]["pixels"], 0);
}

TEST(Snapshot, OtherCallsWithTheSamePicturePass) {
  const Script script = [](Page& page, bool changed) {
    page.use(kTinted).set("tint", {1, 0, 0});
    if (changed) {
      page.draw({0, 0, 4, 8}).draw({4, 0, 4, 8});
    } else {
      page.draw({0, 0, 8, 8});
    }
  };
  const Json report = differenceOf(script);
  EXPECT_EQ(report["verdict"], "pass");
  EXPECT_TRUE(report["changes"].empty());
  const auto digest = [&](bool changed) {
    Page page;
    script(page, changed);
    return snapshot::callsDigest(page.log());
  };
  EXPECT_EQ(digest(true), digest(true));
  EXPECT_NE(digest(true), digest(false));
}

void drawCells(Page& page, const std::vector<int>& cells) {
  page.use(kTinted);
  for (const int cell : cells)
    page.set("tint", {0.25 + cell % 700 / 1000.0, 0.5, 1}).draw({cell % 32, cell / 32 % 32, 1, 1});
}

TEST(Snapshot, OneDrawThatComesOrGoesIsOneChange) {
  Random random(7);
  for (int round = 0; round < 12; ++round) {
    std::vector<int> cells(20);
    std::iota(cells.begin(), cells.end(), 0);
    std::vector<int> more = cells;
    const int at = random.below(21);
    more.insert(more.begin() + at, 100);
    const bool goes = round % 2 == 1;
    const Json changes = differenceOf([&](Page& page, bool changed) {
      drawCells(page, changed != goes ? more : cells);
    })["changes"];
    ASSERT_EQ(changes.size(), 1U) << changes;
    EXPECT_EQ(changes[0]["kind"], goes ? "draw-removed" : "draw-added");
    EXPECT_EQ(changes[0]["draw"], at);
    EXPECT_EQ(changes[0]["pixels"], 1);
  }
}

TEST(Snapshot, ADrawThatIsGoneIsFoundWhileAllTheOthersChange) {
  const Json changes = differenceOf([](Page& page, bool changed) {
    page.use(
        "uniform vec3 tint; uniform float gain;\nvoid main() { color = vec4(tint * gain, 1.0); }");
    page.set("gain", {changed ? 0.5 : 1});
    for (int i = 0; i < 12; ++i) {
      if (!changed || i != 5) page.set("tint", {0.05 * i, 1, 0}).draw({2 * i, 0, 2, 2});
    }
  })["changes"];
  ASSERT_EQ(changes.size(), 2U) << changes;
  EXPECT_EQ(changes[0]["name"], "gain");
  EXPECT_EQ(changes[0]["pixels"], 44);
  EXPECT_EQ(changes[1]["draw"], 5);
  EXPECT_EQ(changes[1]["pixels"], 4);
}

TEST(Snapshot, ADrawThatIsGoneHasWhatItUncoveredAndNotWhatHidIt) {
  // One column of the textured rectangle changes, beside a plain one that goes.
  const auto changesOf = [](const std::vector<Json>& plain, const std::vector<Json>& textured,
                            bool plainIsBehind) {
    const Json changes = differenceOf([&](Page& page, bool changed) {
      const auto drawPlain = [&] { page.use(kTinted).set("tint", {0, 1, 0}).draw(plain); };
      std::vector<int> reds(8, 100);
      reds[7] = changed ? 200 : 100;
      if (!changed && plainIsBehind) drawPlain();
      page.use("uniform sampler2D map;\nvoid main() { color = texture(map, uv); }");
      page.texture(reds, test::page::kNearest).draw(textured);
      if (!changed && !plainIsBehind) drawPlain();
    })["changes"];
    Lines lines;
    for (const Json& change : changes)
      lines.push_back(
          change["kind"].get<std::string>().append(" ").append(change["pixels"].dump()));
    return lines;
  };
  EXPECT_EQ(changesOf({2, 2, 12, 12}, {0, 0, 32, 32}, false),
            (Lines{"draw-removed 144", "texture 128"}));
  EXPECT_EQ(changesOf({0, 0, 32, 32}, {0, 0, 32, 32}, true)[0], "texture 128");
}

TEST(Snapshot, EachKindOfChangeHasItsSentence) {
  const std::string draw = "draw 0 (drawArrays with program 1): ";
  const std::string textured = "uniform sampler2D map;\nvoid main() { color = texture(map, uv); }";
  EXPECT_EQ(messagesOf([&](Page& page, bool changed) {
              page.use(textured).texture({10, changed ? 21 : 20}, test::page::kNearest).draw();
            }),
            Lines{draw + "texture `map`: other texels, 512 pixels"});
  EXPECT_EQ(
      messagesOf([&](Page& page, bool changed) {
        page.use(textured)
            .texture({0, 255}, changed ? test::page::kLinear : test::page::kNearest)
            .draw();
      }),
      Lines{draw +
            "sampler `map`: magFilter nearest → linear, minFilter nearest → linear, 1,024 pixels"});
  EXPECT_EQ(
      messagesOf([](Page& page, bool changed) {
        if (changed) page.add({"enable", 0x0be2}).add({"blendFunc", 0, 1});
        page.use(kTinted).set("tint", {1, 0, 0}).draw({0, 0, 3, 1});
      }),
      Lines{draw +
            "blend target 0: off → color (add, zero, one), alpha (add, zero, one), 3 pixels"});
  EXPECT_EQ(
      messagesOf([](Page& page, bool changed) {
        page.use(std::string(changed ? "#define GAIN 0.6" : "#define GAIN 0.5") +
                 " // a remark\n#if 0\nnonsense\n#endif\nvoid main() {\n  color = vec4(GAIN);\n}")
            .draw({0, 0, 2, 1});
      }),
      Lines{draw + "fragment shader line 5 `#define GAIN 0.5` → `#define GAIN 0.6`, 2 pixels"});
  EXPECT_EQ(messagesOf([](Page& page, bool changed) {
              page.use(kTinted);
              for (const int i : changed ? std::array{1, 0} : std::array{0, 1})
                page.set("tint", {i, 1, 0}).draw({i, 0, 3, 1});
            }),
            Lines{draw + "the order changed, it was draw 1, 2 pixels"});
}

TEST(Snapshot, AShaderThatSeveralDrawsShareDoesNotGiveThemAllItsName) {
  const auto messageWith = [](int draws) {
    std::string vertex(test::page::kRectangleShader);
    vertex.append("\n#define SHADER_TYPE Matte\n#define SHADER_NAME floor\n");
    return messagesOf([&](Page& page, bool changed) {
      page.use(kTinted, vertex).set("tint", {changed ? 0 : 1, 1, 0}).draw({0, 0, 2, 2});
      if (draws > 1) page.set("tint", {0, 0, 1}).draw({4, 4, 2, 2});
    })[0];
  };
  EXPECT_TRUE(messageWith(1).starts_with("draw 0 (floor): ")) << messageWith(1);
  EXPECT_TRUE(messageWith(2).starts_with("draw 0 (floor or another Matte): ")) << messageWith(2);
}

TEST(Snapshot, ARenamedUniformIsNoChange) {
  const Json changes = differenceOf([](Page& page, bool changed) {
    const std::string name = changed ? "shade" : "tint";
    page.use("uniform vec3 " + name + ";\nvoid main() { color = vec4(" + name + ", 1.0); }");
    page.set(name, {1, 0, 0}).draw({0, 0, changed ? 3 : 2, 1});
  })["changes"];
  ASSERT_EQ(changes.size(), 1U) << changes;
  EXPECT_EQ(changes[0]["name"], "rectangle");
}

TEST(Snapshot, ALargeFrameIsAbridgedAndStillLeadsToTheDraw) {
  for (const int draws : {1500, 5000}) {
    std::vector<int> cells(draws);
    std::iota(cells.begin(), cells.end(), 0);
    std::string text;
    const Json changes = differenceOf(
        [&](Page& page, bool changed) {
          std::vector<int> own = cells;
          if (changed) own[draws - 10] += 1024;  // the same place in another colour
          drawCells(page, own);
        },
        &text)["changes"];
    EXPECT_NE(text.find(draws < 2000 ? "\nfold uniform" : "\nsteps-per-run"), std::string::npos);
    ASSERT_LE(changes.size(), 2U) << changes;
    EXPECT_NEAR(changes[0]["draw"].get<int>(), draws - 10, draws < 2000 ? 0 : 30);
    EXPECT_EQ(changes[0]["pixels"], 1);
  }
}

TEST(Snapshot, AHugeShaderIsAbridgedAndStillLeadsToTheLine) {
  const Json changes = differenceOf([](Page& page, bool changed) {
    std::string body =
        "void main() {\nfloat aRatherLongNameForTheRunningTotalOfAllTheTerms = uv.x;\n";
    for (int i = 0; i < 2000; ++i)
      body.append("aRatherLongNameForTheRunningTotalOfAllTheTerms += ")
          .append(changed && i == 700 ? "0.25" : std::to_string(i).append("e-9"))
          .append(";\n");
    page.use(body + "color = vec4(aRatherLongNameForTheRunningTotalOfAllTheTerms);\n}")
        .draw({0, 0, 2, 1});
  })["changes"];
  ASSERT_EQ(changes.size(), 1U) << changes;
  EXPECT_EQ(changes[0]["line"], 707);
}

TEST(Snapshot, ColoursAboveTheirAlphaCannotHideAChange) {
  const Json report = differenceOf([](Page& page, bool changed) {
    page.header["alpha"] = true;
    page.use("uniform vec4 glow;\nvoid main() { color = glow; }");
    page.set("glow", {changed ? 0.9 : 0.5, 0, 0, 0.2}).draw({0, 0, 4, 4});
  });
  EXPECT_EQ(report["pixels"], 0);
  EXPECT_EQ(report["verdict"], "fail");
  EXPECT_EQ(report["changes"].at(1)["name"], "glow");
}

TEST(Snapshot, BlankFramesAndNansThatShowAreFaults) {
  const auto faultsOf = [](const std::function<void(Page&)>& script) {
    Page page;
    script(page);
    return Snapshot(page.list()).faults().dump();
  };
  const std::string clamped =
      "uniform float gain;\nvoid main() { color = vec4(clamp(gain, 0.0, 1.0), uv, 1.0); }";
  const std::string rooted = "void main() { color = vec4(sqrt(uv.x - 0.5), uv, 1.0); }";
  EXPECT_EQ(faultsOf([&](Page& page) { page.use(clamped).draw(); }), "[]");
  EXPECT_NE(faultsOf([](Page& page) {
              page.use(kTinted).draw();
            }).find("every pixel is rgba(0, 0, 0, 255)"),
            std::string::npos);
  EXPECT_NE(faultsOf([](Page& page) {
              page.header.update({{"alpha", true}, {"premultipliedAlpha", false}});
              page.use("void main() { color = vec4(uv, 1, 0); }").draw();
            }).find("every pixel is transparent"),
            std::string::npos);
  EXPECT_NE(faultsOf([&](Page& page) {
              page.use(clamped).set("gain", {"NaN"}).draw();
            }).find("whose uniform `gain` is NaN"),
            std::string::npos);
  EXPECT_EQ(faultsOf([&](Page& page) { page.use(rooted).draw().use(clamped).draw(); }), "[]");
  EXPECT_NE(faultsOf([&](Page& page) {
              page.use(rooted).draw().use(clamped).draw().use(rooted).draw();
            }).find("NaN reaches 512 pixels of the picture. It first appears in draw 2"),
            std::string::npos);
}

TEST(Snapshot, ABaselineIsReadAsEditorsSaveItAndRefusedWhenDamaged) {
  Snapshot frame(listOf([](Page& page, bool) { drawCells(page, {1, 2, 3}); }, false));
  const std::string text = snapshot::writeBaseline(frame.baseline());
  const auto reread = [](const std::string& given) {
    try {
      return snapshot::writeBaseline(snapshot::readBaseline(given));
    } catch (const InputError& error) {
      return std::string(error.what());
    }
  };
  const auto replaced = [&](const std::string& from, const std::string& to) {
    std::string copy = text;
    for (std::size_t at = 0; (at = copy.find(from, at)) != std::string::npos; at += to.size())
      copy.replace(at, from.size(), to);
    return copy;
  };
  EXPECT_EQ(reread(text), text);
  EXPECT_EQ(reread("\xef\xbb\xbf" + replaced("\n", " \r\n")), text);
  EXPECT_EQ(reread(text.substr(0, text.size() - 4)), "the baseline's text is cut short");
  EXPECT_TRUE(reread(replaced("canonical-device 1", "canonical-device 2"))
                  .ends_with("upgrade rasterproof"));
  EXPECT_TRUE(reread(replaced("baseline 1", "baseline 2")).ends_with("upgrade rasterproof"));
  EXPECT_TRUE(
      reread(replaced("\nframe", "\n<<<<<<< HEAD\nframe")).ends_with("it has a merge conflict"));
}

}  // namespace
}  // namespace rp::snapshot_test
