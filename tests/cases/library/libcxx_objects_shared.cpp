// Under LLVM's C++ library: a string, a sorted range, a stream and a memory resource, each shared.
// expect: race
// flags: -stdlib=libc++
#include <algorithm>
#include <cilk/cilk.h>
#include <iomanip>
#include <iostream>
#include <memory_resource>
#include <sstream>
#include <string>

int main() {
  std::string text, digits = "12";
  int numbers[] = {3, 1, 2};
  std::ostringstream out;
  std::pmr::monotonic_buffer_resource arena;
  cilk_for (int i = 0; i < 2; i++) {
    text.append("tail"); // race: text
    i ? digits[0] = '2' : std::stoi(digits); // race: digits
    std::sort(numbers, numbers + 3); // race: numbers
    out << i; // race: out
    (void)arena.allocate(8); // race: arena
    std::cout << std::setw(3) << "x"; // race: width
  }
}
