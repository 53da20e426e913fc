// Strands read shared paths and streams, print to std::cout, and allocate from resources that are safe or their own.
// expect: clean
// stdout: 1.50.1.50.
#include <cilk/cilk.h>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <memory_resource>
#include <random>
#include <sstream>
#include <unordered_map>
#include <vector>

int main() {
  const std::filesystem::path root = "/dev";
  const std::ostringstream title("title");
  std::pmr::monotonic_buffer_resource upstream;
  std::pmr::synchronized_pool_resource pool(&upstream);
  std::random_device device;
  std::cout << std::fixed << std::setprecision(2);
  cilk_for (int i = 0; i < 2; i++) {
    std::filesystem::path own = root / "null";
    std::error_code code;
    if (std::filesystem::exists(own, code) && own.parent_path() == root) std::ofstream(own) << title.str();
    own.replace_extension(root.filename());

    char space[256];
    std::pmr::monotonic_buffer_resource arena(space, sizeof space, &upstream);
    std::pmr::vector<int> near(4, &arena), far(4, &pool);

    std::unordered_map<int, int> table;
    std::mt19937 generator(device());
    for (int key = 0; key < 20; key++) table[key] = std::poisson_distribution<>(50 + key)(generator);
    try {
      throw std::runtime_error(root.string());
    } catch (const std::exception &) {
    }
    if (std::cout.good()) std::cout << 1.5 << '.' << std::flush;
    std::cerr << "";
  }
}
