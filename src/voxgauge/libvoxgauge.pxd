# The C library for Cython: `from voxgauge.libvoxgauge cimport ...`. voxgauge.h is the manual.

cdef extern from "voxgauge.h" nogil:
    ctypedef enum voxgauge_error:
        VOXGAUGE_OK, VOXGAUGE_ERROR_ARGUMENT, VOXGAUGE_ERROR_AUDIO, VOXGAUGE_ERROR_MODEL
        VOXGAUGE_ERROR_STATE, VOXGAUGE_ERROR_MEMORY, VOXGAUGE_ERROR_INTERNAL
    ctypedef enum voxgauge_status:
        VOXGAUGE_RATED, VOXGAUGE_TOO_SHORT, VOXGAUGE_NOT_SPEECH, VOXGAUGE_NO_SPEECH
    ctypedef enum voxgauge_scale:
        VOXGAUGE_DEFAULT_SCALE, VOXGAUGE_WIDEBAND, VOXGAUGE_NARROWBAND, VOXGAUGE_CALIBRATED
        VOXGAUGE_FULLBAND
    ctypedef enum voxgauge_cause_kind:
        VOXGAUGE_NOISE, VOXGAUGE_INTERRUPTIONS, VOXGAUGE_DISTORTION, VOXGAUGE_ECHO
        VOXGAUGE_BANDWIDTH
    ctypedef enum voxgauge_event_kind:
        VOXGAUGE_MUTE, VOXGAUGE_DEAD_AIR, VOXGAUGE_CONCEALED_LOSS, VOXGAUGE_CLIPPING
        VOXGAUGE_TONE, VOXGAUGE_MUSIC
    ctypedef enum voxgauge_encoding:
        VOXGAUGE_INT16, VOXGAUGE_FLOAT, VOXGAUGE_ALAW, VOXGAUGE_MULAW
    enum:
        VOXGAUGE_TOO_QUIET, VOXGAUGE_TOO_LOUD, VOXGAUGE_OUTSIDE_RANGE

    ctypedef struct voxgauge_model
    ctypedef struct voxgauge_stream

    ctypedef struct voxgauge_cause:
        voxgauge_cause_kind kind
        double cost, share

    ctypedef struct voxgauge_result:
        size_t size
        voxgauge_status status
        voxgauge_scale scale
        double start_s, end_s, speech_s, speech_level_dbov, activity
        double mos, mos_low, mos_high, worst_start_s, worst_end_s, worst_mos
        double noise_level_dbov, snr_db, bandwidth_hz, clipped_share, srmr
        unsigned flags
        int cause_count
        voxgauge_cause causes[8]

    ctypedef struct voxgauge_event:
        size_t size
        voxgauge_event_kind kind
        double start_s, end_s

    ctypedef struct voxgauge_options:
        size_t size
        int rate_hz, scale, srmr
        void (*on_window)(const voxgauge_result* window, void* user) noexcept nogil
        void (*on_event)(const voxgauge_event* event, void* user) noexcept nogil
        void* user

    const char* voxgauge_error_message()
    const char* voxgauge_version()

    voxgauge_error voxgauge_model_builtin(const char* method, voxgauge_model** model)
    voxgauge_error voxgauge_model_from_file(const char* path, voxgauge_model** model)
    voxgauge_error voxgauge_model_from_memory(
        const void* bytes, size_t size, voxgauge_model** model)
    const char* voxgauge_model_id(const voxgauge_model* model)
    voxgauge_error voxgauge_model_destroy(voxgauge_model* model)

    const char* voxgauge_status_name(int status)
    const char* voxgauge_cause_name(int kind)
    const char* voxgauge_event_name(int kind)
    int voxgauge_is_one_way(const voxgauge_result* first, const voxgauge_result* second)

    voxgauge_error voxgauge_score(
        const voxgauge_model* model, const voxgauge_options* options, int encoding,
        const void* samples, size_t count, voxgauge_result* result)
    voxgauge_error voxgauge_stream_create(
        const voxgauge_model* model, const voxgauge_options* options, voxgauge_stream** stream)
    voxgauge_error voxgauge_prepare_thread()
    voxgauge_error voxgauge_stream_push(
        voxgauge_stream* stream, int encoding, const void* samples, size_t count)
    voxgauge_error voxgauge_stream_result(voxgauge_stream* stream, voxgauge_result* result)
    voxgauge_error voxgauge_stream_finish(voxgauge_stream* stream, voxgauge_result* result)
    voxgauge_error voxgauge_stream_destroy(voxgauge_stream* stream)


# The header's two macros, which are initialisers and so are not expressions that Cython can use.
cdef extern from * nogil:
    """
    static inline voxgauge_options voxgauge_new_options(int rate_hz) {
      voxgauge_options options = VOXGAUGE_OPTIONS(rate_hz);
      return options;
    }
    static inline voxgauge_result voxgauge_new_result(void) {
      voxgauge_result result = VOXGAUGE_RESULT;
      return result;
    }
    """
    voxgauge_options voxgauge_new_options(int rate_hz)
    voxgauge_result voxgauge_new_result()
