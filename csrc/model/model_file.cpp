#include "model/model_file.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <sstream>

#include "base/error.h"
#include "dsp/audio.h"

namespace voxgauge {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "VOXGAUGE";
constexpr std::uint32_t kFormatVersion = 2;
constexpr std::uint32_t kText = 0, kTensor = 1, kBlob = 2;
constexpr std::uint32_t kMaxRank = 4;
constexpr float kMaxInteger = 1 << 24;  // The last that a float holds exactly.

struct Reader {
  std::span<const std::byte> rest;

  std::span<const std::byte> take(std::uint64_t size) {
    require(size <= rest.size(), "is cut short");
    const auto taken = rest.first(size);
    rest = rest.subspan(size);
    return taken;
  }

  std::uint32_t word() {
    std::uint32_t value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::string blob() {
    const auto bytes = take(word());
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

  std::string text() {
    std::string text = blob();
    const auto printable = [](char c) { return c >= ' ' && c <= '~'; };
    require(std::ranges::all_of(text, printable), "holds text that is not printable ASCII");
    return text;
  }

  Tensor tensor() {
    Tensor tensor;
    const std::uint32_t rank = word();
    require(rank <= kMaxRank, "holds a tensor of too many dimensions");
    std::uint64_t size = 1;
    for (std::uint32_t axis = 0; axis < rank; ++axis) {
      const std::uint32_t length = word();
      size *= length;
      require(size > 0 && size <= kMaxInteger, "holds a tensor that is empty or too large");
      tensor.shape.push_back(length);
    }
    const auto bytes = take(size * sizeof(float));
    tensor.values.resize(size);
    std::memcpy(tensor.values.data(), bytes.data(), bytes.size());
    require(std::ranges::all_of(tensor.values, [](float v) { return std::isfinite(v); }),
            "holds a number that is not finite");
    return tensor;
  }
};

int to_integer(float value, const std::string& name) {
  require(value == std::floor(value) && std::abs(value) <= kMaxInteger,
          "needs whole numbers in '" + name + "'");
  return value;
}

}  // namespace

std::uint32_t checksum(std::span<const std::byte> bytes) {
  static constexpr auto kTable = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t i = 0; i < table.size(); ++i) {
      table[i] = i;
      for (int bit = 0; bit < 8; ++bit) table[i] = table[i] >> 1 ^ (table[i] & 1) * 0xEDB88320u;
    }
    return table;
  }();
  std::uint32_t crc = ~0u;
  for (const std::byte byte : bytes) crc = kTable[(crc ^ std::uint32_t(byte)) & 0xFF] ^ crc >> 8;
  return ~crc;
}

void require(bool condition, const std::string& problem) {
  if (!condition) throw Error(Error::Kind::kModel, "the model file " + problem);
}

ModelFile::ModelFile(std::span<const std::byte> bytes) {
  require(bytes.size() >= kMagic.size() && !std::memcmp(bytes.data(), kMagic.data(), kMagic.size()),
          "is not a voxgauge model");
  Reader reader{bytes.subspan(kMagic.size())};
  const std::uint32_t version = reader.word();
  require(version >= 1 && version <= kFormatVersion,
          "has format version " + std::to_string(version) + ", which needs a newer voxgauge");
  const std::uint32_t size = reader.word(), expected = reader.word();
  Reader entries{reader.take(size)};
  require(reader.rest.empty() && checksum(entries.rest) == expected,
          "is damaged: its checksum does not match");
  while (!entries.rest.empty()) {
    const std::string name = entries.text();
    const std::uint32_t type = entries.word();
    require(type <= kBlob, "has an entry of unknown type: '" + name + "'");
    if (type == kText) {
      texts_[name] = entries.text();
    } else if (type == kTensor) {
      tensors_[name] = entries.tensor();
    } else {
      blobs_[name] = entries.blob();
    }
  }
  if (version == 1) migrate_from_format_1();
}

const std::string& ModelFile::text(const std::string& name) const {
  require(texts_.contains(name), "lacks '" + name + "'");
  return texts_.at(name);
}

std::vector<std::string> ModelFile::words(const std::string& name) const {
  std::istringstream line(text(name));
  return {std::istream_iterator<std::string>(line), {}};
}

int ModelFile::analysis_rate_hz(int most_hz) const {
  const float rate_hz = number("analysis_rate_hz");
  require((rate_hz == dsp::kTelephoneRateHz || rate_hz == dsp::kWideRateHz) && rate_hz <= most_hz,
          "has an analysis rate that its method cannot work at");
  return rate_hz;
}

const Tensor& ModelFile::tensor(const std::string& name, std::size_t rank) const {
  require(has_tensor(name), "lacks '" + name + "'");
  const Tensor& found = tensors_.at(name);
  require(found.shape.size() == rank, "has the wrong shape for '" + name + "'");
  return found;
}

float ModelFile::number(const std::string& name) const { return tensor(name, 0).values[0]; }

const std::vector<float>& ModelFile::numbers(const std::string& name, std::size_t count) const {
  const std::vector<float>& values = tensor(name, 1).values;
  require(values.size() == count, "has the wrong shape for '" + name + "'");
  return values;
}

std::vector<int> ModelFile::integers(const std::string& name) const {
  std::vector<int> result;
  for (const float value : tensor(name, 1).values) result.push_back(to_integer(value, name));
  return result;
}

}  // namespace voxgauge
