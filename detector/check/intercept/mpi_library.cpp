#include "detector/check/intercept/mpi_library.h"

#include "detector/check/checker.h"

#include <dlfcn.h>

namespace spawnsan {
namespace {

constexpr MpiAbi kOpenMpi{
    .nullProcess = -2, .root = -4, .inPlace = 1, .ignoredStatus = 0, .statusSize = 24, .handleSize = 8};
constexpr MpiAbi kMpich{
    .nullProcess = -1, .root = -3, .inPlace = -1, .ignoredStatus = 1, .statusSize = 20, .handleSize = 4};

/// Finding the gaps of a datatype takes as much memory as it spans.
constexpr std::ptrdiff_t kWidestType = std::ptrdiff_t{1} << 30;

/// By its name in the profiling interface, which the program does not replace.
template <class... Arguments> void callMpi(void *function, Arguments... arguments) {
  // What the library allocates on the way is no event of the program's.
  Checker *checker = std::exchange(activeChecker, nullptr);
  reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  activeChecker = checker;
}
#define CALL_MPI(name, ...)                                                                                  \
  callMpi(                                                                                                   \
      [] {                                                                                                   \
        static void *const kFunction = dlsym(RTLD_DEFAULT, "PMPI_" name);                                    \
        return kFunction;                                                                                    \
      }(),                                                                                                   \
      __VA_ARGS__)

std::map<Word, MpiTypeMap> &typeMaps() {
  static auto *const kMaps = new std::map<Word, MpiTypeMap>;
  return *kMaps;
}

MpiTypeMap measure(Word type, Word communicator) {
  MpiTypeMap map;
  std::ptrdiff_t first = 0;
  std::ptrdiff_t span = 0;
  CALL_MPI("Type_get_extent", type, &first, &map.extent);
  CALL_MPI("Type_get_true_extent", type, &first, &span);
  if (span > kWidestType) {
    activeChecker->reporter->cannotVouch("an MPI datatype spans more than 1 GB, so its buffers were not "
                                         "checked; send its parts separately");
    return map;
  }
  const std::size_t size = sizeOfMpiType(type);
  if (size == 0) return map;
  if (size == static_cast<std::size_t>(span)) return {{{first, size}}, map.extent};

  // Unpacking ones into zeros shows the bytes, however the type was built.
  const std::vector<char> ones(size, 1);
  std::vector<char> element(span);
  int position = 0;
  CALL_MPI("Unpack", ones.data(), static_cast<int>(size), &position, addressOf(element.data()) - first, 1,
           type, communicator);
  for (auto start = element.begin(); (start = std::find(start, element.end(), 1)) != element.end();) {
    const auto end = std::find(start, element.end(), 0);
    map.runs.push_back({first + (start - element.begin()), static_cast<std::size_t>(end - start)});
    start = end;
  }
  return map;
}

} // namespace

const MpiAbi *mpiAbi() {
  static const MpiAbi *const kAbi = []() -> const MpiAbi * {
    if (dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world")) return &kOpenMpi;
    // MPICH's mpi.h defines MPI_DUP_FN as this.
    return dlsym(RTLD_DEFAULT, "MPIR_Dup_fn") ? &kMpich : nullptr;
  }();
  if (!kAbi)
    activeChecker->reporter->cannotVouch(
        "the buffers of MPI calls were not checked; link the executable to the "
        "shared library of Open MPI or of MPICH");
  return kAbi;
}

MpiGroup groupOfMpiCommunicator(Word communicator) {
  MpiGroup group;
  if (!mpiAbi()) return group;
  int joinsTwo = 0;
  CALL_MPI("Comm_test_inter", communicator, &joinsTwo);
  group.joinsTwo = joinsTwo != 0;
  CALL_MPI("Comm_rank", communicator, &group.rank);
  if (group.joinsTwo)
    CALL_MPI("Comm_remote_size", communicator, &group.size);
  else
    CALL_MPI("Comm_size", communicator, &group.size);
  return group;
}

const MpiTypeMap &mapOfMpiType(Word type, Word communicator) {
  const auto [entry, isNew] = typeMaps().try_emplace(type);
  if (isNew && mpiAbi()) entry->second = measure(type, communicator);
  return entry->second;
}

std::size_t sizeOfMpiType(Word type) {
  int size = 0;
  if (mpiAbi()) CALL_MPI("Type_size", type, &size);
  return std::max(size, 0);
}

void forgetMpiTypes() { typeMaps().clear(); }

} // namespace spawnsan
