/* Cilk Plus's reducers: cilk::reducer<Monoid> in C++, and the CILK_C macros. */
#ifndef SPAWNSAN_REDUCER_H
#define SPAWNSAN_REDUCER_H

#include "../spawnsan/c_reducers.h"

/* Programs rely on what Cilk Plus's headers included. */
#include "cilk_api.h"
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace cilk {

template <class Value, class View = Value> class monoid_base {
public:
  using value_type = Value;
  using view_type = View;

  void identity(View *view) const { ::new (static_cast<void *>(view)) View(); }
  void destroy(View *view) const { view->~View(); }
  void *allocate(std::size_t size) const { return ::operator new(size); }
  void deallocate(void *storage) const { ::operator delete(storage); }
};

/* For a view class with a `reduce(View *right)` of its own. */
template <class View, bool Align = false>
class monoid_with_view : public monoid_base<typename View::value_type, View> {
public:
  void reduce(View *left, View *right) const { left->reduce(right); }
};

/* A base for views that wrap one value. */
template <class Type> class scalar_view {
public:
  using value_type = Type;
  using return_type_for_get_value = const Type &;

  scalar_view() : m_value() {}
  scalar_view(const Type &value) : m_value(value) {}

  void view_move_in(Type &value) { m_value = std::move(value); }
  void view_move_out(Type &value) { value = std::move(m_value); }
  void view_set_value(const Type &value) { m_value = value; }
  const Type &view_get_value() const { return m_value; }
  Type &view_get_reference() { return m_value; }
  const Type &view_get_reference() const { return m_value; }

protected:
  Type m_value;
};

namespace detail {

template <class Value, class View> struct value_access {
  static void set(View &view, const Value &value) { view.view_set_value(value); }
  static void move_in(View &view, Value &value) { view.view_move_in(value); }
  static void move_out(View &view, Value &value) { view.view_move_out(value); }
  template <class V> static auto get(const V &view) -> decltype(view.view_get_value()) {
    return view.view_get_value();
  }
};

template <class Value> struct value_access<Value, Value> {
  static void set(Value &view, const Value &value) { view = value; }
  static void move_in(Value &view, Value &value) { view = std::move(value); }
  static void move_out(Value &view, Value &value) { value = std::move(view); }
  static const Value &get(const Value &view) { return view; }
};

template <class Monoid, class = void> struct view_of {
  using type = typename Monoid::value_type;
};
template <class Monoid> struct view_of<Monoid, decltype(void(sizeof(typename Monoid::view_type *)))> {
  using type = typename Monoid::view_type;
};

template <class Base, class Argument> using is_a = std::is_base_of<Base, typename std::decay<Argument>::type>;

/* Lets a monoid copy what the leftmost view was constructed with, such as a comparison. */
template <class Monoid, class View>
auto teach(Monoid &monoid, const View &leftmost, int) -> decltype(monoid.learn_from(leftmost)) {
  monoid.learn_from(leftmost);
}
template <class Monoid, class View> void teach(Monoid &, const View &, long) {}

} // namespace detail

template <class Monoid> class reducer {
public:
  using monoid_type = Monoid;
  using value_type = typename Monoid::value_type;
  using view_type = typename detail::view_of<Monoid>::type;

private:
  using access = detail::value_access<value_type, view_type>;

  /* The callbacks of a cilk_reducer are plain functions, so each view names its monoid, which may have state.
   */
  struct slot {
    slot() : monoid(nullptr) {}
    ~slot() {
      if (monoid) monoid->destroy(std::addressof(view));
    }

    Monoid *monoid; /* Null until the view is built. */
    union {
      view_type view;
    };
  };

  static void make_slot(void *storage) { ::new (storage) slot(); }
  static void reduce_slots(void *left_slot, void *right_slot) {
    slot &right = *static_cast<slot *>(right_slot);
    if (right.monoid)
      right.monoid->reduce(std::addressof(built(*static_cast<slot *>(left_slot), *right.monoid)),
                           std::addressof(right.view));
    right.~slot();
  }

  static view_type &built(slot &place, Monoid &monoid) {
    if (!place.monoid) {
      monoid.identity(std::addressof(place.view));
      place.monoid = &monoid;
    }
    return place.view;
  }

  void build_leftmost() { view(); }
  template <class... Arguments> void build_leftmost(Arguments &&...arguments) {
    slot &leftmost = slot_;
    ::new (static_cast<void *>(std::addressof(leftmost.view)))
        view_type(std::forward<Arguments>(arguments)...);
    leftmost.monoid = &monoid_;
    detail::teach(monoid_, leftmost.view, 0);
  }

  mutable Monoid monoid_;
  mutable slot _Hyperobject(make_slot, reduce_slots) slot_;

public:
  reducer() : monoid_() { build_leftmost(); }

  /* The arguments are those of the leftmost view's constructor. */
  template <class First, class... Rest,
            class = typename std::enable_if<!detail::is_a<Monoid, First>::value &&
                                            !detail::is_a<reducer, First>::value>::type>
  explicit reducer(First &&first, Rest &&...rest) : monoid_() {
    build_leftmost(std::forward<First>(first), std::forward<Rest>(rest)...);
  }

  template <class... Arguments>
  explicit reducer(const Monoid &monoid, Arguments &&...arguments) : monoid_(monoid) {
    build_leftmost(std::forward<Arguments>(arguments)...);
  }

  reducer(const reducer &) = delete;
  reducer &operator=(const reducer &) = delete;
  /* Written out so that the compiler tells the runtime, however the object is destroyed. */
  ~reducer() {}

  Monoid &monoid() { return monoid_; }
  const Monoid &monoid() const { return monoid_; }

  view_type &view() { return built(slot_, monoid_); }
  const view_type &view() const { return built(slot_, monoid_); }
  view_type &operator*() { return view(); }
  const view_type &operator*() const { return view(); }
  view_type *operator->() { return std::addressof(view()); }
  const view_type *operator->() const { return std::addressof(view()); }
  view_type &operator()() { return view(); }
  const view_type &operator()() const { return view(); }

  void set_value(const value_type &value) { access::set(view(), value); }
  void move_in(value_type &value) { access::move_in(view(), value); }
  void move_out(value_type &value) { access::move_out(view(), value); }
  template <class Access = access>
  auto get_value() const -> decltype(Access::get(std::declval<const view_type &>())) {
    return Access::get(view());
  }
};

namespace detail {

/* The older classes, such as reducer_opadd, are used without `*` or `->`. */
template <class Monoid> class legacy_reducer : public reducer<Monoid> {
public:
  using reducer<Monoid>::reducer;

  typename Monoid::value_type &get_reference() { return this->view().view_get_reference(); }
  const typename Monoid::value_type &get_reference() const { return this->view().view_get_reference(); }
};

} // namespace detail
} // namespace cilk
#endif

#endif
