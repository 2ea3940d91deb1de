// The promises of voxgauge.h about memory, checked by replacing the allocator.
#include <malloc.h>
#include <voxgauge.h>

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <thread>

#include "check.h"

namespace {

std::atomic<long> allocations = 0, live_bytes = 0, fail_at = -1;

void* allocate(std::size_t size, std::size_t alignment) {
  void* block = nullptr;
  if (allocations++ == fail_at || posix_memalign(&block, alignment, size)) throw std::bad_alloc();
  live_bytes += malloc_usable_size(block);
  return block;
}

void release(void* block) {
  if (block) live_bytes -= malloc_usable_size(block);
  std::free(block);
}

}  // namespace

void* operator new(std::size_t size) { return allocate(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, std::align_val_t to) {
  return allocate(size, std::size_t(to));
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t) noexcept { release(block); }
void operator delete(void* block, std::align_val_t) noexcept { release(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { release(block); }

// The linker sends the library's own calls to the C allocator here.
extern "C" void* __real_malloc(std::size_t);
extern "C" void* __real_aligned_alloc(std::size_t, std::size_t);
extern "C" void* __wrap_malloc(std::size_t size) { return ++allocations, __real_malloc(size); }
extern "C" void* __wrap_aligned_alloc(std::size_t to, std::size_t size) {
  return ++allocations, __real_aligned_alloc(to, size);
}

namespace {

void test_pushing_allocates_nothing(const char* method, int rate_hz, int seconds) {
  constexpr int kPacket = 160;
  auto call = example_call(1, 23.98);
  std::fill_n(&call[20000], 800, 0xFF);
  voxgauge_model* model;
  voxgauge_model_builtin(method, &model);
  voxgauge_options options = VOXGAUGE_OPTIONS(rate_hz);
  options.srmr = seconds < 60;
  voxgauge_stream *first, *stream;
  voxgauge_stream_create(model, &options, &first);  // It pays for what all of them share.
  const long before = live_bytes;
  voxgauge_stream_create(model, &options, &stream);
  const long size = live_bytes - before;
  std::printf("%s at %d Hz: a stream holds %ld bytes\n", method, rate_hz, size);
  check(size <= (rate_hz == 8000 ? 512 : 1024) << 10, "a stream is small");

  long made = 0, errors = 0;
  std::thread([&] {
    voxgauge_prepare_thread();
    made = -allocations;
    for (long n = 0; n < long{seconds} * rate_hz; n += kPacket) {
      errors += voxgauge_stream_push(stream, VOXGAUGE_MULAW, &call[n % call.size()], kPacket);
    }
    made += allocations;
  }).join();
  voxgauge_result result = VOXGAUGE_RESULT;
  voxgauge_stream_finish(stream, &result);
  check(!errors && result.status == VOXGAUGE_RATED && result.end_s > seconds - 1,
        "the call is rated");
  check(made == 0, "pushing allocates nothing; it allocated " + std::to_string(made));
  voxgauge_stream_destroy(stream);
  voxgauge_stream_destroy(first);
  voxgauge_model_destroy(model);
}

// One party leads by up to 2 s, and the other has gaps of both kinds.
void test_a_call_allocates_nothing(const char* method) {
  constexpr int kPacket = 160, kLeadPackets = 100;
  const std::vector<std::uint8_t> audio[] = {example_call(1, 36), example_call(0, 36)};
  voxgauge_model* model;
  voxgauge_model_builtin(method, &model);
  const voxgauge_options options = VOXGAUGE_OPTIONS(8000);
  voxgauge_call* call;
  voxgauge_call_create(model, &options, 2, nullptr, &call);
  long made = -allocations, errors = 0;
  for (std::size_t first = 0; first < audio[0].size() / kPacket; first += kLeadPackets) {
    for (const int party : {0, 1}) {
      for (std::size_t n = first; n < first + kLeadPackets; ++n) {
        errors += party == 1 && n % 7 < 2 ? voxgauge_call_gap(call, party, 0.02, n % 2)
                                          : voxgauge_call_push(call, party, VOXGAUGE_MULAW,
                                                               &audio[party][n * kPacket], kPacket);
      }
    }
  }
  made += allocations;
  check(!errors && made == 0, "a call allocates nothing; it allocated " + std::to_string(made));
  voxgauge_call_destroy(call);
  voxgauge_model_destroy(model);
}

// Fails each allocation in turn, or some of them where they are many, on a thread that is new.
template <class Work>
void test_failed_allocation(Work work) {
  voxgauge_error error = VOXGAUGE_ERROR_MEMORY;
  long failures = 0;
  for (long spared = 0; error == VOXGAUGE_ERROR_MEMORY; spared += 1 + spared / 16) {
    std::jthread([&] {
      fail_at = allocations + spared;
      error = work();
      fail_at = -1;
    }).join();
    failures += error == VOXGAUGE_ERROR_MEMORY;
  }
  check(!error && failures > 2, "running out of memory is an error and no more");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return std::puts("usage: memory_test METHOD SECONDS"), 2;
  test_pushing_allocates_nothing(argv[1], 8000, std::atoi(argv[2]));
  test_pushing_allocates_nothing(argv[1], 8800, 13);
  test_a_call_allocates_nothing(argv[1]);

  voxgauge_model* model = nullptr;
  test_failed_allocation([&] { return voxgauge_model_builtin(argv[1], &model); });
  const auto call = example_call(0, 2);
  test_failed_allocation([&] {
    const voxgauge_options options = VOXGAUGE_OPTIONS(8800);
    voxgauge_result result = VOXGAUGE_RESULT;
    return voxgauge_score(model, &options, VOXGAUGE_MULAW, call.data(), call.size(), &result);
  });
  voxgauge_model_destroy(model);
  return summary();
}
