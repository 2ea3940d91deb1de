#include "scoring/notices.h"

#include <algorithm>
#include <charconv>
#include <string_view>

namespace voxgauge {

// It runs inside a push, so it allocates nothing. Unlike printf, it ignores the host's locale.
Finding::Text Finding::text(int party) const {
  Text text{};
  char *next = text.data(), *const last = &text.back();
  const auto write = [&](std::string_view words) { next += words.copy(next, last - next); };
  const auto write_number = [&](double value, int decimals) {
    next = std::to_chars(next, last, value, std::chars_format::fixed, decimals).ptr;
  };
  std::string_view rest = kFindings[code].text;
  for (std::size_t open; (open = rest.find('{')) != rest.npos;) {
    const std::size_t close = rest.find('}');
    const std::string_view field = rest.substr(open + 1, close - open - 1);
    write(rest.substr(0, open));
    if (field == "detail") {
      write(detail);
    } else if (field == "start") {
      write_number(start_ms / 1000.0, 1);
    } else {
      write_number(field == "channel" ? party : values[field == "1"], 0);
    }
    rest.remove_prefix(close + 1);
  }
  write(rest);
  return text;
}

}  // namespace voxgauge
