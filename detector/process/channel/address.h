// Where the command listens. There are three ways to find it, since a runner or a sandbox can cut any of
// them.
#pragma once

#include "detector/process/channel/descriptor.h"
#include "detector/process/channel/lineage.h"
#include "detector/process/channel/protocol.h"

#include <sys/socket.h>
#include <sys/un.h>

namespace spawnsan::channel {

class Address {
public:
  /// An abstract name, which any descendant can work out, whatever became of its files and variables.
  Address(const Topic &topic, const ProcessEntry &command);
  /// A file in the directory that the topic's variable names. It serves a process in a sandbox or container,
  /// and one that a server started for the command.
  Address(const Topic &topic, const std::string &directory);
  /// The same file, through one of `inheritedLinks`. It serves a sandbox that also clears the environment.
  explicit Address(int link);

  /// These two return no descriptor if they fail, and errno says why.
  [[nodiscard]] Descriptor listen() const;
  [[nodiscard]] Descriptor connect() const;

private:
  void setName(const std::string &name);

  sockaddr_un address_{};
  socklen_t size_ = 0;
  Descriptor directory_; ///< Stands in for a path that is too long for an address.
};

/// An O_PATH descriptor of the socket's file, which programs inherit. It is numbered out of their way.
Descriptor makeLink(const Topic &topic, const std::string &directory);
std::vector<int> inheritedLinks(const Topic &topic);

/// Who is at the other end. The id is zero if that process is outside our namespace.
ucred peerOf(const Descriptor &socket);

/// Sends a descriptor with kVersion.
void sendLog(const Descriptor &socket, const Descriptor &log);
/// None if the command refused this process, or is of another version.
Descriptor receiveLog(const Descriptor &socket);

} // namespace spawnsan::channel
