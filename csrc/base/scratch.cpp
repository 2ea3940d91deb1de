#include "base/scratch.h"

#include <algorithm>
#include <array>
#include <cstdint>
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

// First fit. Few blocks are live at once, and reusing the lowest addresses keeps them in cache.
class Region {
 public:
  bool active = false;

  ~Region() { ::operator delete(memory_, kAlignment); }

  void reserve() {
    if (memory_) return;
    memory_ = static_cast<std::byte*>(::operator new(kRegionBytes, kAlignment));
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
    if (!memory_ || start >= kRegionBytes) return false;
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
