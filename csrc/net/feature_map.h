// A [time][frequency][channel] array with a border of zeros, which serves as the padding of
// whichever layer reads it next.
#pragma once

#include <algorithm>

#include "base/aligned_vector.h"

namespace voxgauge::net {

struct Shape {
  int columns = 0, channels = 0;  // Columns run along frequency.
  bool operator==(const Shape&) const = default;
};

struct Border {
  int rows = 0, columns = 0;
};

class FeatureMap {
 public:
  // Zeroes the border and leaves the inside to be written.
  void reset(int rows, Shape shape, Border border) {
    rows_ = rows, shape_ = shape, border_ = border;
    float* data = room_for(storage_, (rows + 2 * border.rows) * stride());
    float* const end = data + (rows + 2 * border.rows) * stride();
    for (int t = 0; t < rows; ++t) {
      std::fill(data, row(t), 0.f);
      data = row(t) + shape.columns * shape.channels;
    }
    std::fill(data, end, 0.f);
  }

  int rows() const { return rows_; }
  Shape shape() const { return shape_; }
  std::ptrdiff_t stride() const { return (shape_.columns + 2 * border_.columns) * shape_.channels; }
  // The first value inside the border.
  float* row(int t) { return storage_.data() + offset(t); }
  const float* row(int t) const { return storage_.data() + offset(t); }

 private:
  std::ptrdiff_t offset(int t) const {
    return (border_.rows + t) * stride() + border_.columns * shape_.channels;
  }

  AlignedVector storage_;
  int rows_ = 0;
  Shape shape_;
  Border border_;
};

}  // namespace voxgauge::net
