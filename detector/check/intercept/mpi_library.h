// What the models ask of the program's MPI library, which this one is not linked to.
#pragma once

#include "runtime/abi/library_types.h"

#include <vector>

namespace spawnsan {

/// The constants and sizes that mpi.h leaves to an implementation.
struct MpiAbi {
  int nullProcess;
  int root;
  std::intptr_t inPlace;
  std::intptr_t ignoredStatus;
  std::size_t statusSize;
  std::size_t handleSize;
};

/// Null if the library is not one that SpawnSan knows, in which case the run is incomplete.
const MpiAbi *mpiAbi();

struct MpiGroup {
  int rank = 0;
  int size = 0; ///< Of the other group, if the communicator joins two.
  bool joinsTwo = false;
};

MpiGroup groupOfMpiCommunicator(Word communicator);

/// Which bytes an element of a datatype has, counted from its address.
struct MpiTypeMap {
  struct Run {
    std::ptrdiff_t offset;
    std::size_t size;
  };

  std::vector<Run> runs;
  std::ptrdiff_t extent = 0;
};

const MpiTypeMap &mapOfMpiType(Word type, Word communicator);
std::size_t sizeOfMpiType(Word type);
/// A handle is about to stand for another type.
void forgetMpiTypes();

} // namespace spawnsan
