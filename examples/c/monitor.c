/* Watches many calls at once, as a probe would: one model, a stream for each channel, and threads
 * that each feed their share in 20 ms packets. Every call plays the 8 kHz, 16-bit samples from
 * standard input in a loop, as fast as it can. They all start together, which is the hardest case
 * for a probe that must get through each 20 ms tick in time.
 *
 *     monitor THREADS CHANNELS SECONDS < call.raw
 */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <voxgauge.h>

enum { RATE_HZ = 8000, PACKET = 160, PACKETS_PER_S = 50, MOST_THREADS = 64, POOR_MOS = 3 };

static voxgauge_model* model;
static int16_t audio[60 * PACKETS_PER_S][PACKET];
static long audio_packets, call_packets;

typedef struct {
  pthread_t thread;
  long channels, windows, poor_windows;
  double busy_s, finishing_s, worst_tick_s;
} Worker;

static void check(voxgauge_error error) {
  if (!error) return;
  fprintf(stderr, "monitor: %s\n", voxgauge_error_message());
  exit(1);
}

static double thread_time_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

/* It runs on the thread that pushed, so the worker's counts need no lock. */
static void on_window(const voxgauge_result* window, void* user) {
  Worker* worker = user;
  worker->windows += 1;
  worker->poor_windows += window->status == VOXGAUGE_RATED && window->mos < POOR_MOS;
}

static void* work(void* argument) {
  Worker* worker = argument;
  voxgauge_stream** streams = calloc(worker->channels + 1, sizeof *streams);
  voxgauge_options options = VOXGAUGE_OPTIONS(RATE_HZ);
  if (!streams) exit(1);
  options.scale = VOXGAUGE_NARROWBAND;
  options.on_window = on_window;
  options.user = worker;
  for (long c = 0; c < worker->channels; ++c)
    check(voxgauge_stream_create(model, &options, &streams[c]));

  for (long tick = 0; tick < call_packets; ++tick) {
    const double start_s = thread_time_s();
    for (long c = 0; c < worker->channels; ++c)
      check(voxgauge_stream_push(streams[c], VOXGAUGE_INT16, audio[tick % audio_packets], PACKET));
    const double tick_s = thread_time_s() - start_s;
    worker->busy_s += tick_s;
    if (tick_s > worker->worst_tick_s) worker->worst_tick_s = tick_s;
  }

  const double start_s = thread_time_s();
  for (long c = 0; c < worker->channels; ++c) {
    voxgauge_result call = VOXGAUGE_RESULT;
    check(voxgauge_stream_finish(streams[c], &call));
    check(voxgauge_stream_destroy(streams[c]));
  }
  worker->finishing_s = thread_time_s() - start_s;
  free(streams);
  return NULL;
}

int main(int argc, char** argv) {
  const int threads = argc == 4 ? atoi(argv[1]) : 0;
  const long channels = argc == 4 ? atol(argv[2]) : 0, seconds = argc == 4 ? atol(argv[3]) : 0;
  if (threads > 0) audio_packets = fread(audio, sizeof *audio, sizeof audio / sizeof *audio, stdin);
  if (threads > MOST_THREADS || channels < 1 || seconds < 1 || audio_packets == 0) {
    return fputs("usage: monitor THREADS CHANNELS SECONDS < call.raw\n", stderr), 2;
  }
  call_packets = seconds * PACKETS_PER_S;
  check(voxgauge_model_builtin("neural", &model));

  static Worker workers[MOST_THREADS], all;
  for (int t = 0; t < threads; ++t) {
    workers[t].channels = (channels + t) / threads;
    if (pthread_create(&workers[t].thread, NULL, work, &workers[t])) return 1;
  }
  for (int t = 0; t < threads; ++t) {
    pthread_join(workers[t].thread, NULL);
    all.windows += workers[t].windows;
    all.poor_windows += workers[t].poor_windows;
    all.busy_s += workers[t].busy_s;
    all.finishing_s += workers[t].finishing_s;
    if (workers[t].worst_tick_s > all.worst_tick_s) all.worst_tick_s = workers[t].worst_tick_s;
  }
  printf("windows: %ld\npoor windows: %ld\n", all.windows, all.poor_windows);
  printf("live channels a core could hold: %.0f\n",
         channels * seconds / (all.busy_s + all.finishing_s));
  printf("mean tick, ms: %.2f\n", 1000 * all.busy_s / threads / call_packets);
  printf("worst tick, ms: %.2f\n", 1000 * all.worst_tick_s);
  voxgauge_model_destroy(model);
  return 0;
}
