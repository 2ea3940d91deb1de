/* voxgauge estimates how listeners would rate speech (MOS, 1 to 5), with no reference signal.
 *
 *     voxgauge_model* model;
 *     voxgauge_options options = VOXGAUGE_OPTIONS(8000);
 *     voxgauge_result result = VOXGAUGE_RESULT;
 *     if (voxgauge_model_builtin("neural", &model) ||
 *         voxgauge_score(model, &options, VOXGAUGE_INT16, samples, count, &result))
 *       puts(voxgauge_error_message());
 *     else if (result.status == VOXGAUGE_RATED)
 *       printf("%.2f\n", result.mos);
 *
 * Errors     A function that can fail returns a voxgauge_error, which is zero on success. The
 *            library never exits, prints, raises a signal or lets an exception out. Audio that
 *            cannot be rated, such as silence, is no error: it has a voxgauge_status.
 * Ownership  What you create, you destroy. The library keeps no pointer to your samples, options or
 *            model bytes. The strings that it returns are its own.
 * Threads    A model is immutable: share it freely. A stream may move between threads, but belongs
 *            to one at a time. The library starts no thread. Give yours 256 KB of stack.
 * Memory     A stream holds 0.5 MB at 8 kHz and about 1 MB at other rates, however long it runs.
 *            Each thread reserves 16 MB of address space for work. Pushing allocates nothing.
 * Time       Audio is judged in steps of 40 ms, about 3 s after it arrives, and reported in windows
 *            of 8 s. A tail under 4 s joins the window before it, so each window is finished by the
 *            push that comes 4 s after its end. The work is spread over the pushes, differently for
 *            each stream, and the longest takes a few milliseconds. How the audio is cut into
 *            pushes changes no result.
 * Exit       The library also works from atexit, and from a global's or a thread key's destructor.
 * Units      Times are in seconds from the stream's start. Levels are in dBov, where a full-scale
 *            sine is -3. A value that was not measured is NaN.
 * Growth     Later versions add fields at the ends of structs, and values to enums. Start your
 *            structs from the macros, which fill in `size`, and pass over values you do not know.
 */
#ifndef VOXGAUGE_H
#define VOXGAUGE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* ---- Errors ---- */

typedef enum voxgauge_error {
  VOXGAUGE_OK = 0,
  VOXGAUGE_ERROR_ARGUMENT, /* A null pointer, the wrong kind of handle, or an unknown choice. */
  VOXGAUGE_ERROR_AUDIO,    /* A rate out of range, or a sample that is NaN or far too large. */
  VOXGAUGE_ERROR_MODEL,    /* A model file that is unreadable, damaged or too new. */
  VOXGAUGE_ERROR_STATE,    /* A stream that is finished, has failed, or is in use. */
  VOXGAUGE_ERROR_MEMORY,
  VOXGAUGE_ERROR_INTERNAL
} voxgauge_error;

/* The cause of this thread's last error. It lasts until the thread's next one. */
const char* voxgauge_error_message(void);

/* Such as "0.1.0". */
const char* voxgauge_version(void);

/* ---- Models ---- */

typedef struct voxgauge_model voxgauge_model;

/* `method` is "neural", which is the most accurate, "p563", "anique", "augmented" or "hmm". Null
 * means "neural". On failure, these three set `*model` to null. */
voxgauge_error voxgauge_model_builtin(const char* method, voxgauge_model** model);
/* From a file that `voxgauge train` or `voxgauge calibrate` wrote, or from its bytes. */
voxgauge_error voxgauge_model_from_file(const char* path, voxgauge_model** model);
voxgauge_error voxgauge_model_from_memory(const void* bytes, size_t size, voxgauge_model** model);

/* Names these weights and no others: store it with your scores. Null if `model` is not a model. */
const char* voxgauge_model_id(const voxgauge_model* model);

/* Streams that were made from the model go on working. Null is allowed. */
voxgauge_error voxgauge_model_destroy(voxgauge_model* model);

/* ---- Results ---- */

typedef enum voxgauge_status {
  VOXGAUGE_RATED = 0,
  VOXGAUGE_TOO_SHORT,  /* Under 0.5 s of speech. */
  VOXGAUGE_NOT_SPEECH, /* Tones, music or noise alone. */
  VOXGAUGE_NO_SPEECH   /* Silence or an idle line. */
} voxgauge_status;

typedef enum voxgauge_scale {
  VOXGAUGE_DEFAULT_SCALE = 0, /* The model's own: wideband for "neural", else narrowband. */
  VOXGAUGE_WIDEBAND,          /* Clean speech is about 4.5, and loses for a telephone's band. */
  VOXGAUGE_NARROWBAND,        /* Clean G.711 is about 4.3. */
  VOXGAUGE_CALIBRATED,        /* That of the ratings which the model was calibrated on. */
  VOXGAUGE_FULLBAND           /* As in a test with full-band speech, where wideband loses too. */
} voxgauge_scale;

typedef enum voxgauge_cause_kind {
  VOXGAUGE_NOISE = 0,
  VOXGAUGE_INTERRUPTIONS,
  VOXGAUGE_DISTORTION, /* Of codecs, clipping and processing. */
  VOXGAUGE_ECHO,       /* Or reverberation. */
  VOXGAUGE_BANDWIDTH
} voxgauge_cause_kind;

typedef struct voxgauge_cause {
  voxgauge_cause_kind kind;
  double cost;  /* In MOS points, before any calibration. */
  double share; /* Of all that was lost. */
} voxgauge_cause;

typedef enum voxgauge_measure_kind {
  VOXGAUGE_MEASURE_SPEECH_LEVEL_DBOV = 0,
  VOXGAUGE_MEASURE_ACTIVITY,
  VOXGAUGE_MEASURE_NOISE_LEVEL_DBOV,
  VOXGAUGE_MEASURE_SNR_DB,
  VOXGAUGE_MEASURE_BANDWIDTH_HZ,
  VOXGAUGE_MEASURE_CLIPPED_SHARE,
  VOXGAUGE_MEASURE_SRMR,
  VOXGAUGE_MEASURE_ECHO_DELAY_MS, /* Of the other party's voice, on this party's channel... */
  VOXGAUGE_MEASURE_ECHO_LOSS_DB,  /* ...and how much weaker it is there. */
  VOXGAUGE_MEASURE_BAD_SHARE      /* Of the speech: that in windows which score under 2.5. */
} voxgauge_measure_kind;

/* Faults that an operator can alert on. */
typedef enum voxgauge_finding_code {
  VOXGAUGE_FINDING_ONE_WAY = 0,   /* This party is never heard, while the other is. */
  VOXGAUGE_FINDING_LEG_LOST,      /* A line that was live goes dead while the call goes on. */
  VOXGAUGE_FINDING_TALKER_ECHO,   /* The other party's voice comes back on this channel. */
  VOXGAUGE_FINDING_DROWNED,       /* Sound as loud as the talker, with no speech to rate. */
  VOXGAUGE_FINDING_LEVEL_DROP,    /* The talker's level falls far, and stays there. */
  VOXGAUGE_FINDING_WRONG_SPEED,   /* The audio is at about half or twice its true rate. */
  VOXGAUGE_FINDING_AUDIO_MISSING, /* You told of a gap in which audio was lost. */
  VOXGAUGE_FINDING_TOO_QUIET,     /* These three are as the flags below. */
  VOXGAUGE_FINDING_TOO_LOUD,
  VOXGAUGE_FINDING_OUTSIDE_RANGE
} voxgauge_finding_code;

typedef struct voxgauge_event_total {
  int64_t count;
  double total_s;
} voxgauge_event_total;

/* Bits of voxgauge_result.flags. The score itself does not depend on the level. */
enum {
  VOXGAUGE_TOO_QUIET = 1,    /* Speech under -44 dBov. */
  VOXGAUGE_TOO_LOUD = 2,     /* Speech over -12 dBov. */
  VOXGAUGE_OUTSIDE_RANGE = 4 /* Of a recording: "p563" is not defined for its length or level. */
};

/* Of one party: a window, the latest 8 s, or all that is finished. */
typedef struct voxgauge_result {
  size_t size;
  voxgauge_status status;
  voxgauge_scale scale;
  double start_s, end_s, speech_s;
  double speech_level_dbov, activity; /* By ITU-T P.56, without tones and music. */

  /* The rest is NaN or zero unless the status is VOXGAUGE_RATED. */
  double mos;
  double mos_low, mos_high; /* Where a listening test's MOS should fall nine times in ten. */
  double worst_start_s, worst_end_s, worst_mos; /* The window that scored lowest. */
  double noise_level_dbov, snr_db, bandwidth_hz;
  double clipped_share; /* Of the samples. */
  double srmr;          /* On request. It falls with reverberation. */
  unsigned flags;
  int cause_count;          /* Only "neural" finds causes, and finds none in clean speech. */
  voxgauge_cause causes[8]; /* Largest first. */

  /* These are filled in whatever the status. */
  int party;
  int cause;           /* The largest voxgauge_cause_kind that someone could fix, or -1. */
  uint32_t findings;   /* Bit `code` is set for each finding so far. Zero in a window. */
  double sig, bak;     /* ITU-T P.835's ratings of the speech and the background, or NaN. */
  double measures[24]; /* By voxgauge_measure_kind. */
  voxgauge_event_total events[16]; /* By voxgauge_event_kind, so far. Zero in a window. */
} voxgauge_result;

typedef enum voxgauge_event_kind {
  VOXGAUGE_MUTE = 0,       /* A dropout of 16 ms to 1 s, in speech. */
  VOXGAUGE_DEAD_AIR,       /* A longer one. */
  VOXGAUGE_CONCEALED_LOSS, /* A decoder made up for lost packets. Only "neural" finds these. */
  VOXGAUGE_CLIPPING,
  VOXGAUGE_TONE, /* Ringback, busy, DTMF, fax or a test tone. It is left out of the score... */
  VOXGAUGE_MUSIC /* ...and so is music. */
} voxgauge_event_kind;

typedef struct voxgauge_event {
  size_t size;
  voxgauge_event_kind kind;
  double start_s, end_s;
  int party;
} voxgauge_event;

typedef enum voxgauge_phase {
  VOXGAUGE_BEGAN = 0, /* `end_s` is how far it has come. */
  VOXGAUGE_ENDED,     /* It is whole. A brief one has no other phase. */
  VOXGAUGE_WITHDRAWN  /* It began, and proved wrong: a party who seemed one-way has spoken. */
} voxgauge_phase;

typedef struct voxgauge_finding {
  size_t size;
  voxgauge_finding_code code;
  voxgauge_phase phase;
  int party;
  double start_s, end_s;
  const char* text; /* A sentence for people. */
} voxgauge_finding;

/* How the two parties of a call take turns. */
typedef struct voxgauge_turns {
  size_t size;
  double talk_over_s, silence_s; /* The time in which both talk, and in which neither does. */
  double response_s;             /* The usual pause before one answers the other. */
} voxgauge_turns;

/* Names as the command line has them, such as "ok", "noise" and "mute". Never null. */
const char* voxgauge_status_name(int status);
const char* voxgauge_cause_name(int kind);
const char* voxgauge_event_name(int kind);
const char* voxgauge_finding_name(int code);
const char* voxgauge_measure_name(int kind);

/* Given the results of a call's two directions: nonzero if one was heard and the other never.
 * A voxgauge_call finds this itself, and is not misled by echo. */
int voxgauge_is_one_way(const voxgauge_result* first, const voxgauge_result* second);

/* ---- Scoring ---- */

typedef enum voxgauge_encoding {
  VOXGAUGE_INT16 = 0, /* int16_t, in the processor's byte order. */
  VOXGAUGE_FLOAT,     /* float, with full scale at 1. */
  VOXGAUGE_ALAW,      /* G.711 bytes, as RTP carries them. */
  VOXGAUGE_MULAW
} voxgauge_encoding;

/* The two enums are held as int, so that any value can be checked. */
typedef struct voxgauge_options {
  size_t size;
  int rate_hz; /* 8000 to 192000. */
  int scale;   /* A voxgauge_scale. */
  int srmr;    /* Nonzero to measure it, which takes about as long as the rest. */
  /* Any callback may be null. They run inside the function that you called, on its thread, and must
   * return. They may use any stream or call but their own. What they are given lasts only until
   * they return. An event comes once it is over, whole, however many windows it crossed. */
  void (*on_window)(const voxgauge_result* window, void* user);
  void (*on_event)(const voxgauge_event* event, void* user);
  void* user;
  /* A long event also comes here, while it is still going on. */
  void (*on_event_start)(const voxgauge_event* event, void* user);
  void (*on_finding)(const voxgauge_finding* finding, void* user);
} voxgauge_options;

/* clang-format off */
#define VOXGAUGE_OPTIONS(rate_hz) \
  {sizeof(voxgauge_options), (rate_hz), 0, 0, NULL, NULL, NULL, NULL, NULL}
#define VOXGAUGE_RESULT {sizeof(voxgauge_result), VOXGAUGE_NO_SPEECH, VOXGAUGE_DEFAULT_SCALE, \
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, {{VOXGAUGE_NOISE, 0, 0}}, \
  0, -1, 0, 0, 0, {0}, {{0, 0}}}
#define VOXGAUGE_TURNS {sizeof(voxgauge_turns), 0, 0, 0}
/* clang-format on */

/* Scores `count` samples of one channel at once. `encoding` is a voxgauge_encoding. */
voxgauge_error voxgauge_score(const voxgauge_model* model, const voxgauge_options* options,
                              int encoding, const void* samples, size_t count,
                              voxgauge_result* result);

/* One channel of live audio. */
typedef struct voxgauge_stream voxgauge_stream;

/* On failure, `*stream` is set to null. */
voxgauge_error voxgauge_stream_create(const voxgauge_model* model, const voxgauge_options* options,
                                      voxgauge_stream** stream);

/* Reserves this thread's work memory, as creating a stream does. Call it once on a thread that
 * only pushes; or else that thread's first window will allocate. */
voxgauge_error voxgauge_prepare_thread(void);

/* Takes any number of samples. The encoding may change between pushes. After VOXGAUGE_ERROR_AUDIO
 * or VOXGAUGE_ERROR_ARGUMENT, none was taken and the stream goes on. */
voxgauge_error voxgauge_stream_push(voxgauge_stream* stream, int encoding, const void* samples,
                                    size_t count);

/* Lets time pass with no samples, for up to a day. `lost` is nonzero if audio was lost, and zero if
 * the sender left out a silence, which is no fault. */
voxgauge_error voxgauge_stream_gap(voxgauge_stream* stream, double seconds, int lost);

/* The result of the latest 8 s that have been analysed, which end about 3 s ago. */
voxgauge_error voxgauge_stream_current(voxgauge_stream* stream, voxgauge_result* result);

/* The result of the windows that are finished so far. */
voxgauge_error voxgauge_stream_result(voxgauge_stream* stream, voxgauge_result* result);

/* Rates what is left, and gives the result of the whole. The stream takes nothing after. */
voxgauge_error voxgauge_stream_finish(voxgauge_stream* stream, voxgauge_result* result);

/* Finished or not. Null is allowed. As with free(), the handle must not be used again. */
voxgauge_error voxgauge_stream_destroy(voxgauge_stream* stream);

/* ---- Calls ---- */

/* The parties of one call, on one clock. Two parties are judged together, which finds echo, one-way
 * audio and a lost leg. More than two are independent channels. What is said of streams holds for
 * calls, and each function below is as its twin above.
 *
 * Two parties may be pushed in any order, and are judged as far as both have come. So when one
 * sends nothing, tell of its gap. While neither is more than 2 s ahead, pushing allocates nothing.
 * Beyond that the audio waits in memory that grows, and a push that would put a party more than 30
 * minutes ahead is refused with VOXGAUGE_ERROR_ARGUMENT. */
typedef struct voxgauge_call voxgauge_call;

/* There are 1 to 64 parties, counted from 0. `rates_hz` has a rate for each, or is null if they all
 * have that of the options. */
voxgauge_error voxgauge_call_create(const voxgauge_model* model, const voxgauge_options* options,
                                    int parties, const int* rates_hz, voxgauge_call** call);
voxgauge_error voxgauge_call_push(voxgauge_call* call, int party, int encoding, const void* samples,
                                  size_t count);
voxgauge_error voxgauge_call_gap(voxgauge_call* call, int party, double seconds, int lost);
voxgauge_error voxgauge_call_current(voxgauge_call* call, int party, voxgauge_result* result);
/* Before or after the call is finished. */
voxgauge_error voxgauge_call_result(voxgauge_call* call, int party, voxgauge_result* result);
/* So far. All are NaN unless there are two parties. */
voxgauge_error voxgauge_call_turns(voxgauge_call* call, voxgauge_turns* turns);
/* Fills out the shorter parties with silence, and rates what is left. */
voxgauge_error voxgauge_call_finish(voxgauge_call* call);
voxgauge_error voxgauge_call_destroy(voxgauge_call* call);

/* ---- RTP ---- */

/* A party at 8000 Hz can be given its RTP packets in place of samples. They go through a jitter
 * buffer, and what is lost or late is concealed, so that the score is of what a phone would play.
 * Times are seconds since the call began, on one clock for all its parties, and each is at most 30
 * minutes after the party's last. A packet is played 0.5 s after it arrives, or by the finish.
 * Pushing packets allocates until the buffer has been gone round once, which takes about 5 s. */

/* `packet` is a UDP payload: G.711 (payload types 0 and 8), comfort noise (13) or a telephone
 * event. RTCP, STUN and the like are passed over. Any other codec is refused with
 * VOXGAUGE_ERROR_AUDIO, and the call goes on. SRTP must be decrypted first. */
voxgauge_error voxgauge_call_push_rtp(voxgauge_call* call, int party, const void* packet,
                                      size_t size, double arrival_s);

/* Lets time pass with no packet. Call it about once a second for each party, so that one who has
 * fallen silent, or has never sent, does not hold up the other. */
voxgauge_error voxgauge_call_advance_rtp(voxgauge_call* call, int party, double now_s);

/* Before the party's first packet. The depth adapts between the two, which are from 0 to 1000; give
 * the same for a fixed buffer. The default is 60 to 120. */
voxgauge_error voxgauge_call_set_jitter_buffer(voxgauge_call* call, int party, double least_ms,
                                               double most_ms);

typedef struct voxgauge_network {
  size_t size;
  uint32_t ssrc;        /* If it changed, the one that sent the most. */
  int64_t packets;      /* All that arrived, duplicates included. */
  int64_t packets_lost; /* Sequence numbers that never arrived. */
  int64_t packets_late, packets_duplicated, packets_reordered;
  double jitter_ms, max_jitter_ms; /* The mean and the highest of RFC 3550's running estimate. */
  double burst_ratio;              /* 1 if packets fail at random, and more if they fail in runs. */
} voxgauge_network;

/* clang-format off */
#define VOXGAUGE_NETWORK {sizeof(voxgauge_network), 0, 0, 0, 0, 0, 0, 0, 0, 0}
/* clang-format on */

/* So far, before or after the call is finished. */
voxgauge_error voxgauge_call_network(voxgauge_call* call, int party, voxgauge_network* network);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
