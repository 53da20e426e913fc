#include "detector/cli/running/descendants.h"

#include "detector/process/channel/lineage.h"

#include <csignal>
#include <filesystem>
#include <map>
#include <sys/prctl.h>
#include <unistd.h>
#include <vector>

namespace spawnsan::cli {
namespace {

std::multimap<pid_t, pid_t> childrenByParent() {
  std::multimap<pid_t, pid_t> children;
  for (const auto &file : std::filesystem::directory_iterator("/proc"))
    if (const auto process = channel::readProcessEntry(file.path().filename()))
      children.emplace(process->parent, process->id);
  return children;
}

} // namespace

Descendants::Descendants() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  strangers_ = running();
}

std::set<pid_t> Descendants::running() const {
  const std::multimap<pid_t, pid_t> children = childrenByParent();
  std::set<pid_t> found;
  for (std::vector<pid_t> parents{getpid()}; !parents.empty();) {
    auto [child, end] = children.equal_range(parents.back());
    for (parents.pop_back(); child != end; ++child)
      if (!strangers_.contains(child->second) && found.insert(child->second).second)
        parents.push_back(child->second);
  }
  return found;
}

void Descendants::signal(int number) const {
  for (const pid_t process : running()) kill(process, number);
}

std::string Descendants::nameOfAParent() const {
  const std::multimap<pid_t, pid_t> children = childrenByParent();
  for (const pid_t id : running())
    if (const auto process = channel::readProcessEntry(std::to_string(id)); process && children.contains(id))
      return process->name;
  return "";
}

} // namespace spawnsan::cli
