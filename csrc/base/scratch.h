// Work memory for rating a window. It belongs to the thread and not to the stream, so that idle
// streams cost little, and it is reserved once, so that rating never calls the heap.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace voxgauge {
namespace scratch {

// About twice what the shipped models take for the longest window. Only the pages that are used
// become resident. A model that needs more gets the rest from the heap.
inline constexpr std::size_t kRegionBytes = 16 << 20;

// Reserves this thread's region, if it has none.
void prepare();

// While one exists, this thread's scratch comes from its region, and must not outlive the scope.
// At other times, and inside a Scope(false), it comes from the heap and may go anywhere.
class Scope {
 public:
  explicit Scope(bool use_region = true);
  ~Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

 private:
  bool outer_;
};

// On a cache-line boundary.
void* take(std::size_t bytes);
void give_back(void* block) noexcept;

template <class T>
struct Allocator {
  using value_type = T;

  Allocator() = default;
  template <class U>
  Allocator(const Allocator<U>&) {}

  T* allocate(std::size_t n) { return static_cast<T*>(take(n * sizeof(T))); }
  void deallocate(T* p, std::size_t) { give_back(p); }
  bool operator==(const Allocator&) const = default;
};

struct Return {
  void operator()(void* block) const { give_back(block); }
};

}  // namespace scratch

template <class T>
using Scratch = std::vector<T, scratch::Allocator<T>>;

// Scratch that starts unwritten, for buffers too large to be worth zeroing.
template <class T>
using Room = std::unique_ptr<T[], scratch::Return>;

template <class T = float>
Room<T> room_for(std::size_t count) {
  return Room<T>(static_cast<T*>(scratch::take(count * sizeof(T))));
}

}  // namespace voxgauge
