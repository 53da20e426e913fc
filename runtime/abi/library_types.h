// The types of the parameters in library_calls.def.
#pragma once

#include <cfenv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <dirent.h>
#include <dlfcn.h>
#include <glob.h>
#include <grp.h>
#include <istream>
#include <list>
#include <map>
#include <memory_resource>
#include <netdb.h>
#include <poll.h>
#include <pwd.h>
#include <regex.h>
#include <search.h>
#include <string>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <wordexp.h>

namespace spawnsan {

/// A floating-point argument of any width. The hook gets a zero in its place.
enum class Real : long {};

/// An integer of any width, or a pointer.
enum class Word : long {};

/// The call's last argument, however many come before it.
template <class T> struct Last {
  T *pointer;

  operator T *() const { return pointer; }
};

using ListNode = std::__detail::_List_node_base;
using TreeNode = std::_Rb_tree_node_base;
struct LibcxxIos;
struct LibcxxString;

/// The ways to call a routine of BLAS or LAPACK.
enum class RoutineInterface : std::uint8_t { Fortran, Cblas, Lapacke, LapackeWork };

} // namespace spawnsan
