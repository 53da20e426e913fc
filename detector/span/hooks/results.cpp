#include "detector/span/hooks/results.h"

#include "detector/report/files.h"
#include "detector/report/terminal.h"
#include "detector/span/csv.h"
#include "detector/span/record.h"

#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>
#include <utility>

namespace spawnsan::span {
namespace {

void warn(const std::string &text) { report::writeAll(STDERR_FILENO, "SpawnSan: " + text + '\n'); }

void warnOfFile(const std::string &path) {
  const std::string why = std::strerror(errno);
  warn("cannot write '" + report::printable(path) + "': " + why);
}

/// The file is not kept open, since the program may close descriptors that it does not know.
bool writeFile(const std::string &path, int flags, const std::string &text) {
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
  const bool isWritten = fd >= 0 && report::writeAll(fd, text) == text.size();
  if (!isWritten) warnOfFile(path);
  if (fd >= 0) close(fd);
  return isWritten;
}

} // namespace

Results::Results() : outbox_(channel::Outbox::connect(channel::kProfiles)) {
  if (outbox_) {
    writer_ = outbox_->addWriter();
    outbox_->send(writer_, kStartRecord);
  }
  // Absolute, since the program may change directory.
  std::error_code noDirectory;
  if (const char *path = std::getenv("CILKSCALE_OUT"))
    rowsPath_ = std::filesystem::absolute(path, noDirectory);
}

void Results::addRegion(const Region &region) {
  if (outbox_) dumped_.addRegion(region);
  printRow(region);
}

void Results::finish(const Profile &profile) {
  printRow({"", profile.whole});
  if (!outbox_) {
    for (const std::string &note : profile.notes) warn(note);
    return;
  }
  dumped_.append(profile);
  outbox_->send(writer_, encodeProfile(dumped_));
}

void Results::printRow(const Region &region) {
  const bool isFirst = !std::exchange(hasPrintedRow_, true);
  const std::string text = (isFirst ? std::string(kCsvHeadings) + '\n' : "") + csvText(region.tag) +
                           csvCells(inSeconds(region.measured), 6) + '\n';
  if (!rowsPath_.empty() && !writeFile(rowsPath_, isFirst ? O_TRUNC : O_APPEND, text)) rowsPath_.clear();
  if (rowsPath_.empty() && !outbox_) std::fputs(text.c_str(), stdout);
}

} // namespace spawnsan::span
