// The one table of what results can hold: measures, events, causes and findings. Pooling, the C
// library, the bindings, rows and reports all read it. Each entry's id is its constant in
// voxgauge.h, which is also its place in the table.
#pragma once

#include <array>

#include "voxgauge.h"

namespace voxgauge {

// How a recording's value follows from its windows' values.
enum class Pooling {
  kLevel,     // A level in decibels: the mean power, weighted by active time.
  kByTime,    // A share of the time, so that windows without it count as zero.
  kBySpeech,  // The mean, weighted by speech time.
  kOwn,       // It does not: a meter of its own follows the whole recording.
};

struct MeasureEntry {
  voxgauge_measure_kind id;
  const char* name;
  Pooling pooling;
  int decimals;  // In a row.
  // For people: a label, and the value times `factor`, with `shown_decimals` and the unit.
  const char *label, *unit;
  double factor;
  int shown_decimals;
};

// clang-format off
inline constexpr auto kMeasures = std::to_array<MeasureEntry>({
  {VOXGAUGE_MEASURE_SPEECH_LEVEL_DBOV, "speech_level_dbov", Pooling::kLevel, 1, "speech level", "dBov", 1, 0},
  {VOXGAUGE_MEASURE_ACTIVITY, "activity", Pooling::kByTime, 2, "activity", "%", 100, 0},
  {VOXGAUGE_MEASURE_NOISE_LEVEL_DBOV, "noise_level_dbov", Pooling::kOwn, 1, "noise level", "dBov", 1, 0},
  {VOXGAUGE_MEASURE_SNR_DB, "snr_db", Pooling::kOwn, 1, "SNR", "dB", 1, 0},
  {VOXGAUGE_MEASURE_BANDWIDTH_HZ, "bandwidth_hz", Pooling::kOwn, 0, "bandwidth", "kHz", 0.001, 1},
  {VOXGAUGE_MEASURE_CLIPPED_SHARE, "clipped_share", Pooling::kByTime, 4, "clipped", "%", 100, 2},
  {VOXGAUGE_MEASURE_SRMR, "srmr", Pooling::kBySpeech, 2, "SRMR", "", 1, 1},
  {VOXGAUGE_MEASURE_ECHO_DELAY_MS, "echo_delay_ms", Pooling::kOwn, 0, "echo delay", "ms", 1, 0},
  {VOXGAUGE_MEASURE_ECHO_LOSS_DB, "echo_loss_db", Pooling::kOwn, 1, "echo loss", "dB", 1, 0},
  {VOXGAUGE_MEASURE_BAD_SHARE, "bad_share", Pooling::kBySpeech, 2, "bad speech", "%", 100, 0},
});
// clang-format on

template <class Id>
struct Entry {
  Id id;
  const char *name, *label;
};

inline constexpr auto kEvents = std::to_array<Entry<voxgauge_event_kind>>({
    {VOXGAUGE_MUTE, "mute", "mute"},
    {VOXGAUGE_DEAD_AIR, "dead_air", "dead air"},
    {VOXGAUGE_CONCEALED_LOSS, "concealed_loss", "concealed loss"},
    {VOXGAUGE_CLIPPING, "clipping", "clipping"},
    {VOXGAUGE_TONE, "tone", "tone"},
    {VOXGAUGE_MUSIC, "music", "music"},
});

inline constexpr auto kCauses = std::to_array<Entry<voxgauge_cause_kind>>({
    {VOXGAUGE_NOISE, "noise", "background noise"},
    {VOXGAUGE_INTERRUPTIONS, "interruptions", "gaps in the speech"},
    {VOXGAUGE_DISTORTION, "distortion", "codec or clipping distortion"},
    {VOXGAUGE_ECHO, "echo", "echo or reverberation"},
    {VOXGAUGE_BANDWIDTH, "bandwidth", "narrow bandwidth"},
});

struct FindingEntry {
  voxgauge_finding_code id;
  const char *name, *label;
  // {channel}, {start} and {detail} stand for the finding's own, and {0} and {1} for its values.
  const char* text;
};

inline constexpr auto kFindings = std::to_array<FindingEntry>({
    {VOXGAUGE_FINDING_ONE_WAY, "one_way", "one-way audio",
     "one-way audio: channel {channel} is never heard"},
    {VOXGAUGE_FINDING_LEG_LOST, "leg_lost", "lost leg",
     "channel {channel} goes dead at {start} s, while the call goes on"},
    {VOXGAUGE_FINDING_TALKER_ECHO, "talker_echo", "talker echo",
     "the other party's voice comes back on channel {channel} after {0} ms, {1} dB down"},
    {VOXGAUGE_FINDING_DROWNED, "drowned", "drowned speech",
     "from {start} s, sound as loud as the talker drowns any speech"},
    {VOXGAUGE_FINDING_LEVEL_DROP, "level_drop", "level drop",
     "the talker's level falls by {0} dB at {start} s"},
    {VOXGAUGE_FINDING_WRONG_SPEED, "wrong_speed", "wrong speed",
     "the audio plays at about {detail} its true speed, so its sample rate may be wrong"},
    {VOXGAUGE_FINDING_AUDIO_MISSING, "audio_missing", "missing audio",
     "audio is missing from {start} s"},
    {VOXGAUGE_FINDING_TOO_QUIET, "too_quiet", "too quiet",
     "the speech is far too quiet, at {0} dBov"},
    {VOXGAUGE_FINDING_TOO_LOUD, "too_loud", "too loud", "the speech is far too loud, at {0} dBov"},
    {VOXGAUGE_FINDING_OUTSIDE_RANGE, "outside_range", "outside the method's range", "{detail}"},
});

template <class Table>
constexpr bool is_in_order(const Table& table) {
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (std::size_t(table[i].id) != i) return false;
  }
  return true;
}

static_assert(is_in_order(kMeasures) && is_in_order(kEvents) && is_in_order(kCauses) &&
              is_in_order(kFindings));

}  // namespace voxgauge
