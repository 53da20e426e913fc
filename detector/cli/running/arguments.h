// The words of a command line.
#pragma once

#include <string>
#include <vector>

namespace spawnsan::cli {

using Arguments = std::vector<std::string>;

inline void append(Arguments &arguments, const Arguments &more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

} // namespace spawnsan::cli
