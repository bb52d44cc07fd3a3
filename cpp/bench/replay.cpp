// Replays a recording natively, for profilers, debuggers and sanitizers:
//
//   gunzip -c frame.rprec | rasterproof-replay render|check|lint|baseline [FOLDER]
//   gunzip -c new.rprec | rasterproof-replay diff FOLDER <(gunzip -c old.rprec)
//
// It prints the report, and writes the pictures into FOLDER as PAM files.

#include <fstream>
#include <iostream>
#include <sstream>
#include <thread>

#include "base/parallel.hpp"
#include "lint/report.hpp"
#include "recorded/check.hpp"
#include "snapshot/snapshot.hpp"

namespace {

void writePam(const std::string& path, const rp::Picture& picture) {
  std::ofstream file(path, std::ios::binary);
  file << "P7\nWIDTH " << picture.size.width << "\nHEIGHT " << picture.size.height
       << "\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n";
  file.write(reinterpret_cast<const char*>(picture.pixels.data()), std::ssize(picture.pixels) * 4);
}

std::vector<std::byte> readAll(std::streambuf* source) {
  std::ostringstream input;
  input << source;
  const auto bytes = std::as_bytes(std::span(input.view()));
  return {bytes.begin(), bytes.end()};
}

rp::RecordingCheck run(const std::vector<std::string>& words, const rp::RecordingFile& file) {
  using namespace rp::snapshot;
  if (words.at(1) == "render") return {nullptr, {{"image", rp::renderRecording(file)}}};
  if (words[1] == "check") return rp::checkRecording(file);
  Snapshot snapshot(rp::lower(file.frame()));
  if (words[1] == "lint") {
    const auto found = rp::lint::findHazards(snapshot.list(), rp::lint::Noise::Mapped);
    return {rp::lint::reportOf(snapshot.list(), found), {{"map", rp::lint::paintMap(found)}}};
  }
  if (words[1] == "baseline") {
    std::cout << writeBaseline(snapshot.baseline());
    return {snapshot.faults()};
  }
  const rp::RecordingFile olderFile(readAll(std::ifstream(words.at(3), std::ios::binary).rdbuf()));
  Snapshot older(rp::lower(olderFile.frame()));
  const Difference difference =
      snapshot.compare(older.picture(), readBaseline(writeBaseline(older.baseline())));
  return {difference.report, {{"difference", difference.picture}}};
}

}  // namespace

int main(int count, char** arguments) {
  try {
    rp::setThreadCount(static_cast<int>(std::thread::hardware_concurrency()));
    std::ios::sync_with_stdio(false);
    const std::vector<std::string> words(arguments, arguments + count);
    const rp::RecordingCheck result = run(words, rp::RecordingFile(readAll(std::cin.rdbuf())));
    std::cout << result.report.dump() << '\n';
    for (const auto& [name, picture] : result.pictures) {
      if (count > 2) writePam(words[2] + "/" + name + ".pam", picture);
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
