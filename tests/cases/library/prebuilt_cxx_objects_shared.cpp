// Paths, memory resources, stream buffers and the format of std::cout, each changed by parallel strands.
// expect: race
#include <cilk/cilk.h>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <memory_resource>
#include <sstream>
#include <vector>

struct Window : std::streambuf {
  explicit Window(char *text) { setp(text, text + 8); }
};

int main() {
  std::filesystem::path output = "frame.txt", folder = "a", input = "b";
  std::error_code code;
  std::pmr::monotonic_buffer_resource arena, upstream;
  std::pmr::unsynchronized_pool_resource pool;
  std::stringbuf buffer;
  std::ostringstream out;
  std::istringstream in("1 2");
  char word[16], text[8];
  cilk_for (int i = 0; i < 2; i++) {
    output.replace_extension(".png"); // race: output
    i ? void(folder /= "c") : void(folder.has_filename()); // race: folder
    i ? void(input = "c") : void(std::filesystem::status(input)); // race: input
    (void)std::filesystem::status("/", code); // race: code
    (void)arena.allocate(32); // race: arena
    std::pmr::vector<int>(4, &pool); // race: pool
    std::pmr::monotonic_buffer_resource own(&upstream);
    (void)own.allocate(32); // race: upstream
    buffer.sputc('x'); // race: buffer
    i ? void(out << 1) : void(out.precision()); // race: out
    i ? void(in.get()) : void(in.eof()); // race: in
    std::istringstream line("alpha beta");
    line >> word; // race: word
    Window window(text);
    std::ostream(&window) << 12; // race: text
  }
  cilk_for (int i = 0; i < 2; i++) i ? std::cout << std::hex : std::cout << 10; // race: flags
  cilk_for (int i = 0; i < 2; i++) std::cout << std::setw(4) << i; // race: width
}
