// A [time][frequency][channel] array with a border of zeros, which serves as the padding of
// whichever layer reads it next.
#pragma once

#include <algorithm>

#include "base/scratch.h"
#include "simd/kernels.h"

namespace voxgauge::net {

struct Shape {
  int columns = 0, channels = 0;  // Columns run along frequency.
  bool operator==(const Shape&) const = default;
};

struct Border {
  int rows = 0, columns = 0;
};

template <class Value = float>
class FeatureMap {
 public:
  // Zeroes the border and leaves the inside to be written.
  FeatureMap(int rows, Shape shape, Border border)
      : rows_(rows), shape_(shape), border_(border), storage_(room_for<Value>(storage_size())) {
    Value* next = storage();
    for (int t = 0; t < rows; ++t) {
      std::fill(next, row(t), Value{});
      next = row(t) + shape.columns * shape.channels;
    }
    std::fill(next, storage() + storage_size(), Value{});
  }

  int rows() const { return rows_; }
  Shape shape() const { return shape_; }
  Border border() const { return border_; }
  std::ptrdiff_t stride() const { return (shape_.columns + 2 * border_.columns) * shape_.channels; }
  // The first value inside the border.
  Value* row(int t) const {
    return storage() + (border_.rows + t) * stride() + border_.columns * shape_.channels;
  }

  // With the border, and rounded up to whole vectors.
  Value* storage() const { return storage_.get(); }
  std::size_t storage_size() const {
    return ((rows_ + 2 * border_.rows) * stride() / simd::kMaxLanes + 1) * simd::kMaxLanes;
  }

 private:
  int rows_;
  Shape shape_;
  Border border_;
  Room<Value> storage_;
};

}  // namespace voxgauge::net
