// The types of the parameters in library_calls.def.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <istream>
#include <list>
#include <map>
#include <regex.h>
#include <search.h>
#include <string>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

namespace spawnsan {

/// A floating-point argument of any width. The hook gets a zero in its place.
enum class Real : long {}; // NOLINT(performance-enum-size): fills a register

using ListNode = std::__detail::_List_node_base;
using TreeNode = std::_Rb_tree_node_base;

} // namespace spawnsan
