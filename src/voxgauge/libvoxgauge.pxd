# The C library for Cython: `from voxgauge.libvoxgauge cimport ...`. voxgauge.h is the manual.

from libc.stdint cimport int64_t, uint32_t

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
    ctypedef enum voxgauge_measure_kind:
        VOXGAUGE_MEASURE_SPEECH_LEVEL_DBOV, VOXGAUGE_MEASURE_ACTIVITY
        VOXGAUGE_MEASURE_NOISE_LEVEL_DBOV, VOXGAUGE_MEASURE_SNR_DB, VOXGAUGE_MEASURE_BANDWIDTH_HZ
        VOXGAUGE_MEASURE_CLIPPED_SHARE, VOXGAUGE_MEASURE_SRMR, VOXGAUGE_MEASURE_ECHO_DELAY_MS
        VOXGAUGE_MEASURE_ECHO_LOSS_DB, VOXGAUGE_MEASURE_BAD_SHARE
    ctypedef enum voxgauge_finding_code:
        VOXGAUGE_FINDING_ONE_WAY, VOXGAUGE_FINDING_LEG_LOST, VOXGAUGE_FINDING_TALKER_ECHO
        VOXGAUGE_FINDING_DROWNED, VOXGAUGE_FINDING_LEVEL_DROP, VOXGAUGE_FINDING_WRONG_SPEED
        VOXGAUGE_FINDING_AUDIO_MISSING, VOXGAUGE_FINDING_TOO_QUIET, VOXGAUGE_FINDING_TOO_LOUD
        VOXGAUGE_FINDING_OUTSIDE_RANGE
    ctypedef enum voxgauge_phase:
        VOXGAUGE_BEGAN, VOXGAUGE_ENDED, VOXGAUGE_WITHDRAWN
    ctypedef enum voxgauge_encoding:
        VOXGAUGE_INT16, VOXGAUGE_FLOAT, VOXGAUGE_ALAW, VOXGAUGE_MULAW
    enum:
        VOXGAUGE_TOO_QUIET, VOXGAUGE_TOO_LOUD, VOXGAUGE_OUTSIDE_RANGE

    ctypedef struct voxgauge_model
    ctypedef struct voxgauge_stream
    ctypedef struct voxgauge_call

    ctypedef struct voxgauge_event_total:
        int64_t count
        double total_s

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
        int party, cause
        uint32_t findings
        double sig, bak
        double measures[24]
        voxgauge_event_total events[16]

    ctypedef struct voxgauge_event:
        size_t size
        voxgauge_event_kind kind
        double start_s, end_s
        int party

    ctypedef struct voxgauge_finding:
        size_t size
        voxgauge_finding_code code
        voxgauge_phase phase
        int party
        double start_s, end_s
        const char* text

    ctypedef struct voxgauge_turns:
        size_t size
        double talk_over_s, silence_s, response_s

    ctypedef struct voxgauge_network:
        size_t size
        uint32_t ssrc
        int64_t packets, packets_lost, packets_late, packets_duplicated, packets_reordered
        double jitter_ms, max_jitter_ms, burst_ratio

    ctypedef struct voxgauge_options:
        size_t size
        int rate_hz, scale, srmr
        void (*on_window)(const voxgauge_result* window, void* user) noexcept nogil
        void (*on_event)(const voxgauge_event* event, void* user) noexcept nogil
        void* user
        void (*on_event_start)(const voxgauge_event* event, void* user) noexcept nogil
        void (*on_finding)(const voxgauge_finding* finding, void* user) noexcept nogil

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
    const char* voxgauge_finding_name(int code)
    const char* voxgauge_measure_name(int kind)
    int voxgauge_is_one_way(const voxgauge_result* first, const voxgauge_result* second)

    voxgauge_error voxgauge_score(
        const voxgauge_model* model, const voxgauge_options* options, int encoding,
        const void* samples, size_t count, voxgauge_result* result)
    voxgauge_error voxgauge_stream_create(
        const voxgauge_model* model, const voxgauge_options* options, voxgauge_stream** stream)
    voxgauge_error voxgauge_prepare_thread()
    voxgauge_error voxgauge_stream_push(
        voxgauge_stream* stream, int encoding, const void* samples, size_t count)
    voxgauge_error voxgauge_stream_gap(voxgauge_stream* stream, double seconds, int lost)
    voxgauge_error voxgauge_stream_current(voxgauge_stream* stream, voxgauge_result* result)
    voxgauge_error voxgauge_stream_result(voxgauge_stream* stream, voxgauge_result* result)
    voxgauge_error voxgauge_stream_finish(voxgauge_stream* stream, voxgauge_result* result)
    voxgauge_error voxgauge_stream_destroy(voxgauge_stream* stream)

    voxgauge_error voxgauge_call_create(
        const voxgauge_model* model, const voxgauge_options* options, int parties,
        const int* rates_hz, voxgauge_call** call)
    voxgauge_error voxgauge_call_push(
        voxgauge_call* call, int party, int encoding, const void* samples, size_t count)
    voxgauge_error voxgauge_call_gap(voxgauge_call* call, int party, double seconds, int lost)
    voxgauge_error voxgauge_call_current(voxgauge_call* call, int party, voxgauge_result* result)
    voxgauge_error voxgauge_call_result(voxgauge_call* call, int party, voxgauge_result* result)
    voxgauge_error voxgauge_call_turns(voxgauge_call* call, voxgauge_turns* turns)
    voxgauge_error voxgauge_call_finish(voxgauge_call* call)
    voxgauge_error voxgauge_call_destroy(voxgauge_call* call)

    voxgauge_error voxgauge_call_push_rtp(
        voxgauge_call* call, int party, const void* packet, size_t size, double arrival_s)
    voxgauge_error voxgauge_call_advance_rtp(voxgauge_call* call, int party, double now_s)
    voxgauge_error voxgauge_call_set_jitter_buffer(
        voxgauge_call* call, int party, double least_ms, double most_ms)
    voxgauge_error voxgauge_call_network(voxgauge_call* call, int party, voxgauge_network* network)


# The header's macros, which are initialisers and so are not expressions that Cython can use.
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
    static inline voxgauge_turns voxgauge_new_turns(void) {
      voxgauge_turns turns = VOXGAUGE_TURNS;
      return turns;
    }
    static inline voxgauge_network voxgauge_new_network(void) {
      voxgauge_network network = VOXGAUGE_NETWORK;
      return network;
    }
    """
    voxgauge_options voxgauge_new_options(int rate_hz)
    voxgauge_result voxgauge_new_result()
    voxgauge_turns voxgauge_new_turns()
    voxgauge_network voxgauge_new_network()
