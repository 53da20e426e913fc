/* Cilk Plus's output stream whose text comes out in serial order. */
#ifndef SPAWNSAN_REDUCER_OSTREAM_H
#define SPAWNSAN_REDUCER_OSTREAM_H

#include "ostream_reducer.h"
#include "reducer.h"

#ifdef __cplusplus
#include <iostream>
#include <sstream>

namespace cilk {

template <class Char, class Traits = std::char_traits<Char>, bool Align = false>
struct op_basic_ostream : monoid_base<ostream_view<Char, Traits>> {
  void reduce(ostream_view<Char, Traits> *left, ostream_view<Char, Traits> *right) const {
    left->reduce(right);
  }
};

using op_ostream = op_basic_ostream<char>;
using op_wostream = op_basic_ostream<wchar_t>;

class reducer_ostream : public reducer<op_ostream> {
public:
  explicit reducer_ostream(const std::ostream &target) : reducer(target) {}

  std::ostream &get_reference() { return view(); }
  template <class Value> std::ostream &operator<<(const Value &value) { return view() << value; }
  std::ostream &operator<<(std::ostream &(*manipulator)(std::ostream &)) { return view() << manipulator; }
};

} // namespace cilk
#endif

#endif
