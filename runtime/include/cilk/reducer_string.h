/* Cilk Plus's reducer that builds a string in serial order. */
#ifndef SPAWNSAN_REDUCER_STRING_H
#define SPAWNSAN_REDUCER_STRING_H

#include "reducer.h"

#ifdef __cplusplus
#include <list>
#include <string>

namespace cilk {

template <class Char, class Traits = std::char_traits<Char>, class Allocator = std::allocator<Char>>
class op_basic_string_view : public scalar_view<std::basic_string<Char, Traits, Allocator>> {
public:
  template <class... Arguments> explicit op_basic_string_view(Arguments &&...arguments) {
    this->m_value = std::basic_string<Char, Traits, Allocator>(std::forward<Arguments>(arguments)...);
  }

  template <class Text> op_basic_string_view &operator+=(const Text &text) {
    this->m_value += text;
    return *this;
  }
  template <class... Arguments> op_basic_string_view &append(const Arguments &...arguments) {
    this->m_value.append(arguments...);
    return *this;
  }
  void push_back(Char character) { this->m_value.push_back(character); }
  void reduce(op_basic_string_view *right) { this->m_value += right->m_value; }
};

template <class Char, class Traits = std::char_traits<Char>, class Allocator = std::allocator<Char>,
          bool Align = false>
struct op_basic_string : monoid_with_view<op_basic_string_view<Char, Traits, Allocator>, Align> {};

template <class Char, class Traits = std::char_traits<Char>, class Allocator = std::allocator<Char>>
class reducer_basic_string : public detail::legacy_reducer<op_basic_string<Char, Traits, Allocator>> {
public:
  using detail::legacy_reducer<op_basic_string<Char, Traits, Allocator>>::legacy_reducer;

  template <class Text> reducer_basic_string &operator+=(const Text &text) {
    this->view() += text;
    return *this;
  }
  template <class... Arguments> void append(const Arguments &...arguments) {
    this->view().append(arguments...);
  }
  void push_back(Char character) { this->view().push_back(character); }
};

using op_string = op_basic_string<char>;
using op_wstring = op_basic_string<wchar_t>;
using reducer_string = reducer_basic_string<char>;
using reducer_wstring = reducer_basic_string<wchar_t>;

} // namespace cilk
#endif

#endif
