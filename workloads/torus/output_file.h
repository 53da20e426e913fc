// A file of results that the user asked for.
#pragma once

#include <fstream>
#include <string>
#include <string_view>

namespace torus {

/// Both members throw std::system_error with a message for the user.
class OutputFile {
public:
  /// Empties the file, so that a failed run leaves no earlier result. `-` is stdout.
  explicit OutputFile(const std::string &path);

  void write(std::string_view content);

private:
  void requireSuccess() const;

  std::string path_;
  std::ofstream stream_;
};

} // namespace torus
