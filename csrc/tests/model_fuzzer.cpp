// libFuzzer's target for the model loader, which also rates a test signal with what it loads.
// The input is a file's body: the header is added here, or nothing would get past the checksum.
#include <voxgauge.h>

#include <cstdint>
#include <cstring>
#include <string>

#include "model/model_file.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::uint32_t header[] = {1, std::uint32_t(size),
                                  voxgauge::checksum(std::as_bytes(std::span(data, size)))};
  std::string file = "VOXGAUGE";
  file.append(reinterpret_cast<const char*>(header), sizeof header);
  file.append(reinterpret_cast<const char*>(data), size);
  voxgauge_model* model;
  voxgauge_model_from_memory(data, size, &model);
  voxgauge_model_destroy(model);
  voxgauge_model_from_memory(file.data(), file.size(), &model);
  voxgauge_model_destroy(model);
  return 0;
}
