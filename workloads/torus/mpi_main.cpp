// The cannon-mpi command.
#include "workloads/torus/algorithms.h"
#include "workloads/torus/mpi_torus.h"
#include "workloads/torus/options.h"
#include "workloads/torus/output_file.h"
#include "workloads/torus/text_report.h"

#include <iostream>
#include <sstream>
#include <stdexcept>

namespace torus {
namespace {

int run(int argc, char **argv, bool isRoot) {
  std::ostringstream unheard;
  const auto options = parseMpiOptions(argc, argv, sizeOf(MPI_COMM_WORLD), isRoot ? std::cout : unheard);
  if (!options) return 0;
  std::optional<OutputFile> file(isRoot ? options->productPath : std::nullopt);

  MpiTorus machine(options->problem);
  runCannon(machine, options->problem);
  const std::optional<Product> product = machine.gatherProduct();
  if (!product) return 0;

  const bool isCorrect = product->isCorrect();
  std::cout << headline(options->problem, isCorrect) << '\n' << std::flush;
  if (file) file->write(product->asCsv());
  return isCorrect || options->exitsZero ? 0 : kExitWrongProduct;
}

} // namespace
} // namespace torus

int main(int argc, char **argv) {
  // The runtime's workers multiply blocks, but only this thread calls MPI.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const bool isRoot = torus::rankIn(MPI_COMM_WORLD) == 0;
  int status = torus::kExitError;
  try {
    status = torus::run(argc, argv, isRoot);
  } catch (const std::invalid_argument &error) {
    // Every rank has found the same mistake in the command line.
    if (isRoot) std::cerr << "cannon-mpi: error: " << error.what() << '\n';
  } catch (const std::exception &error) {
    // The others may be waiting for this rank.
    std::cerr << "cannon-mpi: error: " << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, torus::kExitError);
  }
  MPI_Finalize();
  return status;
}
