#include "base/scratch.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <new>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace voxgauge::scratch {
namespace {

constexpr std::size_t kLine = 64;
constexpr std::align_val_t kAlignment{kLine};

// A thread's memory belongs to a key, and not to a thread_local's destructor, because a host may
// score after those have run: from atexit, or from the destructor of a global or of its own key. If
// the memory has gone by then, the key is empty, and new memory is freed in a further round.
pthread_key_t memory_key() {
  static const pthread_key_t key = [] {
    pthread_key_t made;
    if (pthread_key_create(&made, std::free)) throw std::bad_alloc();
    return made;
  }();
  return key;
}

// First fit. Few blocks are live at once, and reusing the lowest addresses keeps them in cache.
class Region {
 public:
  bool active = false;

  void reserve() {
    memory_ = static_cast<std::byte*>(pthread_getspecific(memory_key()));
    if (memory_) return;
    void* memory = std::aligned_alloc(kLine, kRegionBytes);
    if (!memory || pthread_setspecific(memory_key(), memory)) {
      std::free(memory);
      throw std::bad_alloc();
    }
    memory_ = static_cast<std::byte*>(memory);
    ASAN_POISON_MEMORY_REGION(memory_, kRegionBytes);
  }

  void* take(std::size_t bytes) {
    if (count_ == live_.size() || bytes >= kRegionBytes) return nullptr;
    const std::size_t size = (bytes / kLine + 1) * kLine;
    std::size_t start = 0, i = 0;
    for (; i < count_ && live_[i].start - start < size; ++i) start = live_[i].end;
    if (start + size > kRegionBytes) return nullptr;
    std::move_backward(live_.begin() + i, live_.begin() + count_, live_.begin() + count_ + 1);
    live_[i] = {start, start + size}, ++count_;
    ASAN_UNPOISON_MEMORY_REGION(memory_ + start, bytes);
    return memory_ + start;
  }

  bool give_back(void* block) {
    const std::size_t start = std::uintptr_t(block) - std::uintptr_t(memory_);
    if (count_ == 0 || start >= kRegionBytes) return false;
    const auto found = std::ranges::find(live_, start, &Block::start);
    ASAN_POISON_MEMORY_REGION(block, found->end - start);
    std::move(found + 1, live_.begin() + count_--, found);
    return true;
  }

 private:
  struct Block {
    std::size_t start, end;
  };

  std::byte* memory_ = nullptr;
  std::array<Block, 64> live_{};  // In order of address.
  std::size_t count_ = 0;
};

static_assert(std::is_trivially_destructible_v<Region>);
thread_local Region region;

}  // namespace

void prepare() { region.reserve(); }

Scope::Scope(bool use_region) : outer_(region.active) {
  if (use_region) prepare();
  region.active = use_region;
}

Scope::~Scope() { region.active = outer_; }

void* take(std::size_t bytes) {
  void* block = region.active ? region.take(bytes) : nullptr;
  return block ? block : ::operator new(bytes, kAlignment);
}

void give_back(void* block) noexcept {
  if (!region.give_back(block)) ::operator delete(block, kAlignment);
}

}  // namespace voxgauge::scratch
