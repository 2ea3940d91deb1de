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
 * Memory     A stream holds 0.4 MB at 8 kHz and 0.8 MB at other rates, however long it runs. Each
 *            thread reserves 16 MB of address space for work. Pushing allocates nothing.
 * Time       Audio is rated in windows of 8 s. A tail under 4 s joins the window before it, so each
 *            window is finished by the push that comes 4 s after its end. That push takes a few
 *            milliseconds; the others only copy. How the audio is cut into pushes changes nothing.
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
  VOXGAUGE_CALIBRATED         /* That of the ratings which the model was calibrated on. */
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

/* Bits of voxgauge_result.flags. The score itself does not depend on the level. */
enum {
  VOXGAUGE_TOO_QUIET = 1,    /* Speech under -44 dBov. */
  VOXGAUGE_TOO_LOUD = 2,     /* Speech over -12 dBov. */
  VOXGAUGE_OUTSIDE_RANGE = 4 /* Of a recording: "p563" is not defined for its length or level. */
};

/* Of one window, or of all of a stream's windows pooled by their speech time. */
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
} voxgauge_event;

/* Names as the command line has them, such as "ok", "noise" and "mute". Never null. */
const char* voxgauge_status_name(int status);
const char* voxgauge_cause_name(int kind);
const char* voxgauge_event_name(int kind);

/* Given the results of a call's two directions: nonzero if one was heard and the other never. */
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
  /* Either may be null. They run inside a push or a finish, on its thread, and must return. They
   * may use any stream but their own. What they are given lasts only for the call. An event comes
   * once it is over, whole, however many windows it crossed. */
  void (*on_window)(const voxgauge_result* window, void* user);
  void (*on_event)(const voxgauge_event* event, void* user);
  void* user;
} voxgauge_options;

/* clang-format off */
#define VOXGAUGE_OPTIONS(rate_hz) {sizeof(voxgauge_options), (rate_hz), 0, 0, NULL, NULL, NULL}
#define VOXGAUGE_RESULT {sizeof(voxgauge_result), VOXGAUGE_NO_SPEECH, VOXGAUGE_DEFAULT_SCALE, \
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, {{VOXGAUGE_NOISE, 0, 0}}}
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

/* The result of the windows that are finished so far. */
voxgauge_error voxgauge_stream_result(voxgauge_stream* stream, voxgauge_result* result);

/* Rates what is left, and gives the result of the whole. The stream takes nothing after. */
voxgauge_error voxgauge_stream_finish(voxgauge_stream* stream, voxgauge_result* result);

/* Finished or not. Null is allowed. As with free(), the handle must not be used again. */
voxgauge_error voxgauge_stream_destroy(voxgauge_stream* stream);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
