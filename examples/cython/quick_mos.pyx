"""Scores without the GIL, straight through the C library."""

from voxgauge.libvoxgauge cimport *

cdef voxgauge_model* model
if voxgauge_model_builtin(b"neural", &model):
    raise RuntimeError(voxgauge_error_message().decode())


def mos(const short[::1] samples not None, int rate_hz):
    """The MOS of 16-bit samples, or None if they cannot be rated."""
    cdef voxgauge_options options = voxgauge_new_options(rate_hz)
    cdef voxgauge_result result = voxgauge_new_result()
    cdef const short* first = &samples[0] if len(samples) else NULL
    cdef voxgauge_error error
    with nogil:
        error = voxgauge_score(model, &options, VOXGAUGE_INT16, first, samples.shape[0], &result)
    if error:
        raise ValueError(voxgauge_error_message().decode())
    return result.mos if result.status == VOXGAUGE_RATED else None
