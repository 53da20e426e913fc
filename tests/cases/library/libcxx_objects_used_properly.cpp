// Under LLVM's C++ library, strands read a shared string, print to std::cout and use streams of their own.
// expect: clean
// stdout: n=12;n=12;
// flags: -stdlib=libc++
#include <cilk/cilk.h>
#include <iostream>
#include <sstream>
#include <string>

int main() {
  const std::string digits = "12 and a tail that is too long for a short string";
  cilk_for (int i = 0; i < 2; i++) {
    std::stringstream own;
    own << ("" + digits) << std::to_string(i) << std::endl;
    int number = 0;
    own >> number;
    std::cout << std::string("n") << "=" << std::stoi(digits) * number / 12 << ';' << std::flush;
  }
}
