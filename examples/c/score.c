/* Scores 16-bit mono samples from standard input:  score RATE [METHOD] < call.raw */
#include <stdio.h>
#include <stdlib.h>
#include <voxgauge.h>

static void check(voxgauge_error error) {
  if (!error) return;
  fprintf(stderr, "score: %s\n", voxgauge_error_message());
  exit(1);
}

static void show_event(const voxgauge_event* event, void* user) {
  (void)user;
  printf("%s from %.2f to %.2f s\n", voxgauge_event_name(event->kind), event->start_s,
         event->end_s);
}

static void show_finding(const voxgauge_finding* finding, void* user) {
  (void)user;
  if (finding->phase == VOXGAUGE_ENDED) puts(finding->text);
}

int main(int argc, char** argv) {
  if (argc < 2) return fputs("usage: score RATE [METHOD] < call.raw\n", stderr), 2;
  voxgauge_model* model;
  check(voxgauge_model_builtin(argv[2], &model));

  voxgauge_options options = VOXGAUGE_OPTIONS(atoi(argv[1]));
  options.on_event = show_event;
  options.on_finding = show_finding;
  voxgauge_stream* stream;
  check(voxgauge_stream_create(model, &options, &stream));

  int16_t packet[160];
  for (size_t count; (count = fread(packet, sizeof *packet, 160, stdin));) {
    check(voxgauge_stream_push(stream, VOXGAUGE_INT16, packet, count));
  }
  voxgauge_result result = VOXGAUGE_RESULT;
  check(voxgauge_stream_finish(stream, &result));

  for (int i = 0; i < result.cause_count; ++i) {
    printf("%s costs %.1f\n", voxgauge_cause_name(result.causes[i].kind), result.causes[i].cost);
  }
  if (result.status == VOXGAUGE_RATED) {
    printf("MOS %.3f\n", result.mos);
  } else {
    puts(voxgauge_status_name(result.status));
  }
  voxgauge_stream_destroy(stream);
  voxgauge_model_destroy(model);
  return 0;
}
