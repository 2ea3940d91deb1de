// Reads the model format: named texts, float tensors and bytes behind a version and a checksum.
// docs/models.md gives the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace voxgauge {

struct Tensor {
  std::vector<int> shape;
  std::vector<float> values;
};

class ModelFile {
 public:
  // Throws an Error of kind kModel unless the bytes are a whole, undamaged model file. The entries
  // of an earlier format are brought up to the present one.
  explicit ModelFile(std::span<const std::byte> bytes);

  const std::map<std::string, std::string>& texts() const { return texts_; }
  const std::map<std::string, Tensor>& tensors() const { return tensors_; }
  const std::map<std::string, std::string>& blobs() const { return blobs_; }

  bool has_tensor(const std::string& name) const { return tensors_.contains(name); }
  // These throw if the entry is missing or has another form.
  const std::string& text(const std::string& name) const;
  const Tensor& tensor(const std::string& name, std::size_t rank) const;
  // A text's words, which have single spaces between them.
  std::vector<std::string> words(const std::string& name) const;
  float number(const std::string& name) const;
  const std::vector<float>& numbers(const std::string& name, std::size_t count) const;
  std::vector<int> integers(const std::string& name) const;
  // The highest rate at which the model takes audio: 8 or 16 kHz, and no more than its method can.
  int analysis_rate_hz(int most_hz) const;

 private:
  void migrate_from_format_1();

  std::map<std::string, std::string> texts_;
  std::map<std::string, Tensor> tensors_;
  std::map<std::string, std::string> blobs_;
};

// CRC-32 as in zlib.
std::uint32_t checksum(std::span<const std::byte> bytes);

// Throws an Error of kind kModel, saying that the file `problem`, unless `condition` holds.
void require(bool condition, const std::string& problem);

}  // namespace voxgauge
