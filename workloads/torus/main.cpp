// The cannon command.
#include "workloads/torus/json_report.h"
#include "workloads/torus/options.h"
#include "workloads/torus/output_file.h"
#include "workloads/torus/recording.h"
#include "workloads/torus/text_report.h"

#include <functional>
#include <iostream>
#include <stdexcept>

namespace torus {
namespace {

/// Opened before the simulation, so that a bad path is known at once.
using Output = std::optional<OutputFile>;

int runOnce(const Options &options) {
  requireRoomFor(options.problem);
  std::optional<Recording> recording;
  Spectator spectator;
  if (options.htmlPath) spectator = std::bind_front(&Recording::addStep, &recording.emplace(options.problem));
  Output json(options.jsonPath);
  Output html(options.htmlPath);
  Output product(options.productPath);

  const Outcome outcome = simulate(options.problem, options.prices, spectator);
  std::cout << textOfRun(outcome) << std::flush;
  if (json) json->write(jsonOfRun(outcome));
  if (html) html->write(recording->asHtml(outcome));
  if (product) product->write(outcome.product.asCsv());
  return outcome.isCorrect || options.exitsZero ? 0 : kExitWrongProduct;
}

int sweep(const Options &options) {
  Output json(options.jsonPath);
  const auto runs =
      sweepIsoefficiency(options.problem, options.prices, options.efficiency, options.mostProcessors);
  std::cout << textOfSweep(runs) << std::flush;
  if (json) json->write(jsonOfSweep(runs));
  return 0;
}

int compare(const Options &options) {
  Output json(options.jsonPath);
  const auto duels = compareAlgorithms(options.comparedOrders, options.problem.routing, options.prices);
  std::cout << textOfComparison(duels) << std::flush;
  if (json) json->write(jsonOfComparison(duels));
  return 0;
}

int run(const Options &options) {
  if (options.command == Command::Sweep) return sweep(options);
  if (options.command == Command::Compare) return compare(options);
  return runOnce(options);
}

} // namespace
} // namespace torus

int main(int argc, char **argv) {
  try {
    const auto options = torus::parseSimulatorOptions(argc, argv, std::cout);
    const int status = options ? torus::run(*options) : 0;
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::bad_alloc &) {
    std::cerr << "cannon: error: out of memory\n";
  } catch (const std::exception &error) {
    std::cerr << "cannon: error: " << error.what() << '\n';
  }
  return torus::kExitError;
}
