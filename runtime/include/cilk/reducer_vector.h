/* Cilk Plus's reducer that builds a std::vector in serial order. */
#ifndef SPAWNSAN_REDUCER_VECTOR_H
#define SPAWNSAN_REDUCER_VECTOR_H

#include "reducer.h"

#ifdef __cplusplus
#include <iterator>
#include <list>
#include <vector>

namespace cilk {

template <class Type, class Allocator = std::allocator<Type>>
class op_vector_view : public scalar_view<std::vector<Type, Allocator>> {
public:
  template <class... Arguments> explicit op_vector_view(Arguments &&...arguments) {
    this->m_value = std::vector<Type, Allocator>(std::forward<Arguments>(arguments)...);
  }

  void push_back(const Type &element) { this->m_value.push_back(element); }
  void push_back(Type &&element) { this->m_value.push_back(std::move(element)); }
  template <class... Arguments> void insert_back(Arguments &&...arguments) {
    this->m_value.insert(this->m_value.end(), std::forward<Arguments>(arguments)...);
  }
  void reduce(op_vector_view *right) {
    insert_back(std::make_move_iterator(right->m_value.begin()),
                std::make_move_iterator(right->m_value.end()));
  }
};

template <class Type, class Allocator = std::allocator<Type>>
struct op_vector : monoid_with_view<op_vector_view<Type, Allocator>> {};

} // namespace cilk
#endif

#endif
