/* What Cilk Plus's reducers for minima and maxima have in common. Of equal values the serially first is kept.
 */
#ifndef SPAWNSAN_EXTREME_REDUCERS_H
#define SPAWNSAN_EXTREME_REDUCERS_H

#include "../cilk/reducer.h"

#ifdef __cplusplus
#include <algorithm>
#include <functional>
#include <limits>

namespace cilk {
namespace detail {

/* Empty until it is offered a value, so the type needs no least or greatest one. */
template <class Index, class Type, class Compare, bool WantsGreatest> class extreme {
public:
  explicit extreme(const Compare &compare) : compare_(compare), index_(), value_(), is_set_(false) {}

  bool is_set() const { return is_set_; }
  const Compare &comparison() const { return compare_; }
  const Type &get_value() const { return value_; }
  const Type &get_reference() const { return value_; }
  Type &view_get_reference() { return value_; }
  const Type &view_get_reference() const { return value_; }
  void reduce(extreme *right) {
    if (right->is_set_) offer(right->index_, right->value_);
  }

protected:
  void set(const Index &index, const Type &value) {
    index_ = index;
    value_ = value;
    is_set_ = true;
  }
  void offer(const Index &index, const Type &value) {
    if (!is_set_ || (WantsGreatest ? compare_(value_, value) : compare_(value, value_))) set(index, value);
  }

  Compare compare_;
  Index index_;
  Type value_;
  bool is_set_;
};

template <class Type, class Compare, bool WantsGreatest>
class extreme_value : public extreme<bool, Type, Compare, WantsGreatest> {
public:
  using value_type = Type;

  explicit extreme_value(const Compare &compare = Compare()) : extreme_value::extreme(compare) {}
  explicit extreme_value(const Type &value, const Compare &compare = Compare()) : extreme_value(compare) {
    view_set_value(value);
  }

  void view_set_value(const Type &value) { this->set(false, value); }
  const Type &view_get_value() const { return this->value_; }
  void view_move_in(Type &value) { view_set_value(value); }
  void view_move_out(Type &value) { value = this->value_; }
};

template <class Index, class Type, class Compare, bool WantsGreatest>
class extreme_index : public extreme<Index, Type, Compare, WantsGreatest> {
public:
  using value_type = std::pair<Index, Type>;

  explicit extreme_index(const Compare &compare = Compare()) : extreme_index::extreme(compare) {}
  extreme_index(const Index &index, const Type &value, const Compare &compare = Compare())
      : extreme_index(compare) {
    this->set(index, value);
  }
  explicit extreme_index(const value_type &pair, const Compare &compare = Compare())
      : extreme_index(pair.first, pair.second, compare) {}

  const Index &get_index() const { return this->index_; }
  const Index &get_index_reference() const { return this->index_; }
  void view_set_value(const value_type &pair) { this->set(pair.first, pair.second); }
  value_type view_get_value() const { return {this->index_, this->value_}; }
  void view_move_in(value_type &pair) { view_set_value(pair); }
  void view_move_out(value_type &pair) { pair = view_get_value(); }
};

/* Gives every view the comparison that the reducer was constructed with. */
template <class View, class Compare> class extreme_monoid : public monoid_with_view<View> {
public:
  explicit extreme_monoid(const Compare &compare = Compare()) : compare_(compare) {}

  void identity(View *view) const { ::new (static_cast<void *>(view)) View(compare_); }
  void learn_from(const View &leftmost) {
    compare_.~Compare();
    ::new (static_cast<void *>(std::addressof(compare_))) Compare(leftmost.comparison());
  }

private:
  Compare compare_;
};

/* The right side of `r = max_of(r, x)`, which has done the work already. */
template <class Class> struct pending_extreme {
  Class &target;
};

} // namespace detail
} // namespace cilk

/* Defines the views, the monoids, the older classes and NAME_of, for NAME `min` or `max`. */
#define __SPAWNSAN_EXTREME_REDUCERS(name, wants_greatest)                                                    \
  template <class Type, class Compare = std::less<Type>>                                                     \
  class op_##name##_view : public detail::extreme_value<Type, Compare, wants_greatest> {                     \
  public:                                                                                                    \
    using detail::extreme_value<Type, Compare, wants_greatest>::extreme_value;                               \
    op_##name##_view &calc_##name(const Type &value) {                                                       \
      this->offer(false, value);                                                                             \
      return *this;                                                                                          \
    }                                                                                                        \
    op_##name##_view &operator=(detail::pending_extreme<op_##name##_view>) { return *this; }                 \
  };                                                                                                         \
  template <class Index, class Type, class Compare = std::less<Type>>                                        \
  class op_##name##_index_view : public detail::extreme_index<Index, Type, Compare, wants_greatest> {        \
  public:                                                                                                    \
    using detail::extreme_index<Index, Type, Compare, wants_greatest>::extreme_index;                        \
    op_##name##_index_view &calc_##name(const Index &index, const Type &value) {                             \
      this->offer(index, value);                                                                             \
      return *this;                                                                                          \
    }                                                                                                        \
  };                                                                                                         \
  template <class Type, class Compare = std::less<Type>, bool Align = false>                                 \
  struct op_##name : detail::extreme_monoid<op_##name##_view<Type, Compare>, Compare> {                      \
    using detail::extreme_monoid<op_##name##_view<Type, Compare>, Compare>::extreme_monoid;                  \
  };                                                                                                         \
  template <class Index, class Type, class Compare = std::less<Type>, bool Align = false>                    \
  struct op_##name##_index : detail::extreme_monoid<op_##name##_index_view<Index, Type, Compare>, Compare> { \
    using detail::extreme_monoid<op_##name##_index_view<Index, Type, Compare>, Compare>::extreme_monoid;     \
  };                                                                                                         \
  template <class Type, class Compare = std::less<Type>>                                                     \
  class reducer_##name : public detail::legacy_reducer<op_##name<Type, Compare>> {                           \
  public:                                                                                                    \
    using detail::legacy_reducer<op_##name<Type, Compare>>::legacy_reducer;                                  \
    bool is_set() const { return this->view().is_set(); }                                                    \
    reducer_##name &calc_##name(const Type &value) {                                                         \
      this->view().calc_##name(value);                                                                       \
      return *this;                                                                                          \
    }                                                                                                        \
    reducer_##name &operator=(detail::pending_extreme<reducer_##name>) { return *this; }                     \
  };                                                                                                         \
  template <class Index, class Type, class Compare = std::less<Type>>                                        \
  class reducer_##name##_index : public reducer<op_##name##_index<Index, Type, Compare>> {                   \
  public:                                                                                                    \
    using reducer<op_##name##_index<Index, Type, Compare>>::reducer;                                         \
    bool is_set() const { return this->view().is_set(); }                                                    \
    const Type &get_value() const { return this->view().get_value(); }                                       \
    const Type &get_reference() const { return get_value(); }                                                \
    const Index &get_index() const { return this->view().get_index(); }                                      \
    const Index &get_index_reference() const { return get_index(); }                                         \
    void set_value(const Index &index, const Type &value) { this->view().view_set_value({index, value}); }   \
    reducer_##name##_index &calc_##name(const Index &index, const Type &value) {                             \
      this->view().calc_##name(index, value);                                                                \
      return *this;                                                                                          \
    }                                                                                                        \
  };                                                                                                         \
  template <class Class>                                                                                     \
  auto name##_of(Class &target, const typename Class::value_type &value)                                     \
      ->decltype(target.calc_##name(value), detail::pending_extreme<Class>{target}) {                        \
    return {target.calc_##name(value)};                                                                      \
  }                                                                                                          \
  template <class Class>                                                                                     \
  auto name##_of(const typename Class::value_type &value, Class &target)                                     \
      ->decltype(name##_of(target, value)) {                                                                 \
    return name##_of(target, value);                                                                         \
  }                                                                                                          \
  template <class Class>                                                                                     \
  detail::pending_extreme<Class> name##_of(detail::pending_extreme<Class> pending,                           \
                                           const typename Class::value_type &value) {                        \
    return name##_of(pending.target, value);                                                                 \
  }
#endif

/* The C monoids for one type. `better` is < or >, and `worst` the identity. An index of -1 means none yet. */
#define __SPAWNSAN_C_EXTREME(kind, name, Type, better, worst)                                                \
  __SPAWNSAN_C_MONOID(kind##_##name, Type, *view = worst, if (*right better * left) *left = *right)          \
  typedef struct {                                                                                           \
    ptrdiff_t index;                                                                                         \
    Type value;                                                                                              \
  } cilk_c_##kind##_index_##name##_view;                                                                     \
  __SPAWNSAN_C_MONOID(kind##_index_##name, cilk_c_##kind##_index_##name##_view,                              \
                      (view->index = -1, view->value = worst),                                               \
                      if (right->value better left->value) *left = *right)

#define __SPAWNSAN_C_CALC(reducer, better, candidate)                                                        \
  do {                                                                                                       \
    __typeof__((reducer).value) __candidate = (candidate), *__view = &REDUCER_VIEW(reducer);                 \
    if (__candidate better * __view) *__view = __candidate;                                                  \
  } while (0)

#define __SPAWNSAN_C_INDEX_CALC(reducer, better, position, candidate)                                        \
  do {                                                                                                       \
    __typeof__((reducer).value) __candidate = {(ptrdiff_t)(position), (candidate)},                          \
                                *__view = &REDUCER_VIEW(reducer);                                            \
    if (__candidate.value better __view->value) *__view = __candidate;                                       \
  } while (0)

#endif
