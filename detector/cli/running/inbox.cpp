#include "detector/cli/running/inbox.h"

#include <algorithm>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/stat.h>

namespace spawnsan::cli {
namespace fs = std::filesystem;
using channel::Descriptor;

namespace {

[[noreturn]] void failToListen() {
  throw std::system_error(errno, std::generic_category(), "cannot listen for the command's processes");
}

/// Each running process takes a descriptor. The limit is raised only as needed, since commands inherit it.
void makeRoomFor(std::size_t senders) {
  constexpr rlim_t kForOtherUses = 64;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::clamp<rlim_t>(2 * senders + kForOtherUses, limit.rlim_cur, limit.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limit);
}

bool isOurs(const ucred &peer) {
  if (peer.uid == geteuid() || peer.uid == 0) return true;
  return std::ranges::count(channel::lineageOf(std::to_string(peer.pid)), getpid(),
                            &channel::ProcessEntry::id) != 0;
}

bool isClosed(const Descriptor &socket) {
  char byte = 0;
  return recv(socket.get(), &byte, 1, MSG_DONTWAIT) >= 0 || errno != EAGAIN;
}

void deliver(const LogContents &contents, bool mayBeRunning, Delivery &delivery) {
  for (const std::vector<std::string> &records : contents.writers)
    delivery.processes.push_back({records, mayBeRunning});
  if (contents.writers.empty())
    delivery.losses.emplace("a process did not get through SpawnSan's start-up, or is from another version");
  else if (contents.hasLostRecords)
    delivery.losses.emplace("a process could not hand over all of its results; raise 'ulimit -v' or "
                            "'ulimit -f', or use a smaller input");
}

} // namespace

Inbox::Inbox(const channel::Topic &topic, std::string settings)
    : topic_(topic), settings_(std::move(settings)), stopRequest_(eventfd(0, EFD_CLOEXEC)) {
  const std::optional<channel::ProcessEntry> self = channel::readProcessEntry("self");
  if (!stopRequest_ || !self || !listeners_.emplace_back(channel::Address(topic, *self).listen()))
    failToListen();
  // Our processes must not find an outer command first.
  for (const int link : channel::inheritedLinks(topic)) fcntl(link, F_SETFD, FD_CLOEXEC);
  // Not every file system holds sockets. Other users may connect, and `isOurs` decides.
  if (Descriptor listener = channel::Address(topic, directory_.path()).listen()) {
    listeners_.push_back(std::move(listener));
    chmod((directory_.path() / topic.name).c_str(), 0666);
    chmod(directory_.path().c_str(), 0711);
    link_ = channel::makeLink(topic, directory_.path());
  }
  setenv(topic.variable, directory_.path().c_str(), /*replace=*/1);

  // Signals are for the thread that waits for the command.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  server_ = std::thread(&Inbox::serve, this);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

Inbox::~Inbox() {
  eventfd_write(stopRequest_.get(), 1);
  server_.join();
  unsetenv(topic_.variable);
}

void Inbox::serve() {
  for (;;) {
    std::vector<pollfd> awaited{{stopRequest_.get(), POLLIN, 0}};
    {
      const std::scoped_lock lock(mutex_);
      admitWaiting();
      for (const Descriptor &listener : listeners_) awaited.push_back({listener.get(), POLLIN, 0});
    }
    poll(awaited.data(), awaited.size(), -1);
    if (awaited.front().revents != 0) return;
  }
}

void Inbox::admitWaiting() {
  retireEnded();
  try {
    for (const Descriptor &listener : listeners_) {
      while (Descriptor socket{accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)})
        admit(std::move(socket));
      if (errno != EAGAIN && errno != ECONNABORTED) throw std::system_error(errno, std::generic_category());
    }
  } catch (const std::system_error &error) {
    losses_.insert("the results of some processes could not be received: " + error.code().message());
    // They now run alone, and do not wait for an answer.
    listeners_.clear();
  }
}

void Inbox::admit(Descriptor socket) {
  if (!isOurs(channel::peerOf(socket))) return;
  makeRoomFor(running_.size());
  SharedLog log(settings_);
  channel::sendLog(socket, log.descriptor());
  running_.emplace(arrivals_++, Sender{std::move(log), std::move(socket)});
}

void Inbox::retireEnded() {
  for (auto next = running_.begin(); next != running_.end();) {
    const auto entry = next++;
    auto &[arrival, sender] = *entry;
    // Until it closes the socket, a process may not have mapped its log yet.
    if (sender.socket && isClosed(sender.socket)) sender.socket = Descriptor();
    if (sender.socket || !sender.log.tryToSeal()) continue;
    ended_.emplace(arrival, sender.log.read());
    running_.erase(entry);
  }
}

Delivery Inbox::read() {
  const std::scoped_lock lock(mutex_);
  admitWaiting();
  Delivery delivery{{}, losses_};
  for (std::size_t arrival = 0; arrival < arrivals_; ++arrival) {
    if (const auto sender = running_.find(arrival); sender != running_.end())
      deliver(sender->second.log.read(), /*mayBeRunning=*/true, delivery);
    else
      deliver(ended_.at(arrival), /*mayBeRunning=*/false, delivery);
  }
  // The runtime of SpawnSan 0.1 leaves a file here, and prints nothing.
  std::error_code removed;
  for (const fs::directory_entry &file : fs::directory_iterator(directory_.path(), removed))
    if (file.path().filename() != topic_.name)
      delivery.losses.emplace("a program is from another version of SpawnSan; rebuild it with this one");
  return delivery;
}

} // namespace spawnsan::cli
