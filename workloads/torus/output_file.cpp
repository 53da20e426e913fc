#include "workloads/torus/output_file.h"

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace torus {
namespace {

/// A file that takes our own output must keep what is printed to it.
std::ios::openmode modeFor(const std::string &path) {
  std::error_code absent;
  const bool isOwnOutput = std::filesystem::equivalent(path, "/dev/stdout", absent) ||
                           std::filesystem::equivalent(path, "/dev/stderr", absent);
  return isOwnOutput ? std::ios::app : std::ios::trunc;
}

} // namespace

OutputFile::OutputFile(const std::string &path)
    : path_(path == "-" ? "/dev/stdout" : path), stream_(path_, modeFor(path_)) {
  requireSuccess();
}

void OutputFile::write(std::string_view content) {
  stream_ << content << std::flush;
  requireSuccess();
}

void OutputFile::requireSuccess() const {
  const int error = errno;
  if (!stream_) throw std::system_error(error, std::generic_category(), "cannot write '" + path_ + '\'');
}

} // namespace torus
