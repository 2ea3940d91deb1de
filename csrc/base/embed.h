// Builds a shipped model file into the library.
#pragma once

#include <cstddef>
#include <span>

#ifdef __APPLE__
#define VOXGAUGE_READ_ONLY ".const_data"
#else
#define VOXGAUGE_READ_ONLY ".section .rodata"
#endif

// Defines `name()`, which returns the bytes of the file VOXGAUGE_MODELS/`id`.vgm.
#define VOXGAUGE_EMBED(name, id)                                                                   \
  asm(VOXGAUGE_READ_ONLY "\nembedded_" #name ":\n.incbin \"" VOXGAUGE_MODELS "/" id                \
                         ".vgm\"\nembedded_" #name "_end:\n.text");                                \
  [[gnu::visibility("hidden")]] extern const std::byte name##_first[] asm("embedded_" #name);      \
  [[gnu::visibility("hidden")]] extern const std::byte name##_end[] asm("embedded_" #name "_end"); \
  static std::span<const std::byte> name() { return {name##_first, name##_end}; }
