#include "detector/process/channel/address.h"

#include <array>
#include <cassert>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <fnmatch.h>

namespace spawnsan::channel {
namespace {

/// One byte, and room for one descriptor.
struct Parcel {
  char version = kVersion;
  iovec bytes{&version, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{nullptr, 0, &bytes, 1, control.data(), control.size(), 0};
};

} // namespace

Address::Address(const Topic &topic, const ProcessEntry &command) {
  setName('\0' + ("spawnsan/" + std::string(topic.name)) + '/' + std::to_string(command.id) + '/' +
          std::to_string(command.startTime));
}

Address::Address(const Topic &topic, const std::string &directory) {
  std::string path = directory + '/' + topic.name;
  if (path.size() >= sizeof address_.sun_path) {
    directory_ = Descriptor(open(directory.c_str(), O_PATH | O_CLOEXEC));
    path = "/proc/self/fd/" + std::to_string(directory_.get()) + '/' + topic.name;
  }
  setName(path);
}

Address::Address(int link) { setName("/proc/self/fd/" + std::to_string(link)); }

void Address::setName(const std::string &name) {
  assert(name.size() < sizeof address_.sun_path);
  address_.sun_family = AF_UNIX;
  size_ = offsetof(sockaddr_un, sun_path) + name.copy(address_.sun_path, name.size());
}

Descriptor Address::listen() const {
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!listener || bind(listener.get(), reinterpret_cast<const sockaddr *>(&address_), size_) != 0 ||
      ::listen(listener.get(), SOMAXCONN) != 0)
    return Descriptor();
  return listener;
}

Descriptor Address::connect() const {
  Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const auto *address = reinterpret_cast<const sockaddr *>(&address_);
  if (!connection || TEMP_FAILURE_RETRY(::connect(connection.get(), address, size_)) != 0)
    return Descriptor();
  return connection;
}

Descriptor makeLink(const Topic &topic, const std::string &directory) {
  constexpr int kLowestNumber = 200;
  const Descriptor file(open((directory + '/' + topic.name).c_str(), O_PATH | O_CLOEXEC));
  return Descriptor(fcntl(file.get(), F_DUPFD, kLowestNumber));
}

std::vector<int> inheritedLinks(const Topic &topic) {
  // The command names the directory so. The link of a removed file ends in " (deleted)", and still works.
  const std::string pattern = "*/spawnsan-*/" + std::string(topic.name) + '*';
  std::vector<int> links;
  std::error_code gone;
  for (const auto &entry : std::filesystem::directory_iterator("/proc/self/fd", gone))
    if (fnmatch(pattern.c_str(), std::filesystem::read_symlink(entry, gone).c_str(), 0) == 0 &&
        entry.is_socket(gone))
      links.push_back(std::stoi(entry.path().filename()));
  return links;
}

ucred peerOf(const Descriptor &socket) {
  ucred peer{-1, static_cast<uid_t>(-1), static_cast<gid_t>(-1)};
  socklen_t size = sizeof peer;
  getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer;
}

void sendLog(const Descriptor &socket, const Descriptor &log) {
  Parcel parcel;
  cmsghdr *rights = CMSG_FIRSTHDR(&parcel.message);
  rights->cmsg_len = CMSG_LEN(sizeof(int));
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  const int number = log.get();
  std::memcpy(CMSG_DATA(rights), &number, sizeof number);
  sendmsg(socket.get(), &parcel.message, MSG_NOSIGNAL);
}

Descriptor receiveLog(const Descriptor &socket) {
  Parcel parcel;
  if (TEMP_FAILURE_RETRY(recvmsg(socket.get(), &parcel.message, MSG_CMSG_CLOEXEC)) != 1) return Descriptor();
  const cmsghdr *rights = CMSG_FIRSTHDR(&parcel.message);
  if (!rights || rights->cmsg_type != SCM_RIGHTS) return Descriptor();
  int number = -1;
  std::memcpy(&number, CMSG_DATA(rights), sizeof number);
  Descriptor log(number);
  return parcel.version == kVersion ? std::move(log) : Descriptor();
}

} // namespace spawnsan::channel
