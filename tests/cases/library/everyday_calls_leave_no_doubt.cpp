// Iterations use the standard libraries' prebuilt parts on their own objects, and on those made for sharing.
// expect: clean
#include <cilk/cilk.h>
#include <chrono>
#include <condition_variable>
#include <iomanip>
#include <iostream>
#include <locale>
#include <memory_resource>
#include <semaphore.h>
#include <sstream>
#include <stdexcept>
#include <system_error>
#include <vector>

int main() {
  const std::locale locale;
  const std::runtime_error error("shared");
  const std::exception &base = error;
  std::condition_variable changed;
  std::pmr::synchronized_pool_resource pool;
  sem_t tokens;
  sem_init(&tokens, 0, 0);
  std::size_t sizes[4];
  cilk_for (int i = 0; i < 4; i++) {
    std::ostringstream text;
    text.imbue(locale);
    text << std::setw(8) << 1.5 * i << base.what() << std::toupper('a', locale);
    text << std::make_error_code(std::errc::timed_out).message() << std::chrono::steady_clock::now().time_since_epoch().count();
    try {
      throw std::invalid_argument(text.str());
    } catch (const std::exception &caught) {
      std::istringstream words(caught.what());
      std::string word;
      words >> word;
      sizes[i] = word.size();
    }
    std::pmr::vector<int> numbers(8, &pool), more(8);
    std::cerr << "" << std::flush;
    sem_post(&tokens);
    changed.notify_all();
  }
}
