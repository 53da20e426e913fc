// Keeps a copy of the process from having any effect outside itself.
#pragma once

#include <span>

namespace spawnsan::platform {

enum class Kinship : bool { Child, Sibling };

/// As fork(), but no handler runs, and neither the program's wait() nor a debugger sees the child. It dies
/// with its parent.
long forkUnseen(Kinship kinship);

// For such children. Only the last of these frees one's id.
bool hasEnded(long child);
/// Returns the id of one that has ended, or zero if there is no child.
long awaitAnyChild();
/// Waits for its end. Returns the signal that killed it, or zero.
int reap(long child);

// These give the copy files and memory of its own in place of those that it shares with the original, and
// return false if that failed.
/// Files that are only read stay readable. What is written goes nowhere.
bool stopSharingFiles();
bool stopSharingMemory(std::span<char> kept);

/// From now on a system call either is harmless, or only seems to succeed, or leads to `refuse`, which must
/// not return. That gets the call's number. False if the kernel cannot do this.
bool confine(void (*refuse)(long call, bool isInput));

} // namespace spawnsan::platform
