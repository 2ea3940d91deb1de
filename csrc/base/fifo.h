// A queue that allocates only if it outgrows the room that it was made with.
#pragma once

#include <span>
#include <vector>

namespace voxgauge {

template <class T>
class Fifo {
 public:
  explicit Fifo(std::size_t room) { items_.reserve(room); }

  bool empty() const { return first_ == items_.size(); }
  const T& front() const { return items_[first_]; }
  std::span<const T> items() const { return std::span(items_).subspan(first_); }
  T& back() { return items_.back(); }

  void push(const T& item) {
    if (items_.size() == items_.capacity() && first_ > 0) {
      items_.erase(items_.begin(), items_.begin() + first_);
      first_ = 0;
    }
    items_.push_back(item);
  }

  void pop() {
    if (++first_ == items_.size()) items_.clear(), first_ = 0;
  }

 private:
  std::vector<T> items_;
  std::size_t first_ = 0;
};

}  // namespace voxgauge
