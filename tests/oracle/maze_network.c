#include "oracle/maze.h"

enum { BUFFER = 1600, INTERVAL = 800, PASSES = 10 };

static double sigmoid(double x) {
  return 1 / (1 + exp(-x));
}

// The paper's equation 2.
static void encode(const OracleNetwork *network, const double *crumbs, double *features) {
  for (int j = 0; j < network->features; j++) {
    double sum = network->encoder_biases[j];
    for (int i = 0; i < ORACLE_CRUMB_SENSORS; i++) {
      sum += crumbs[i] * network->encoder_weights[i][j];
    }
    features[j] = sigmoid(sum);
  }
}

// Equations 3 to 5.
static double train_pass(OracleNetwork *network, const OracleSensors *samples, int count) {
  OracleNetwork next = *network;
  double total = 0;
  for (const OracleSensors *sample = samples; sample < samples + count; sample++) {
    double features[ORACLE_FEATURES_MAX];
    encode(network, sample->crumbs, features);
    for (int i = 0; i < ORACLE_CRUMB_SENSORS; i++) {
      double sum = network->decoder_biases[i];
      for (int j = 0; j < network->features; j++) {
        sum += features[j] * network->encoder_weights[i][j];
      }
      double error = sample->crumbs[i] - sigmoid(sum);
      for (int j = 0; j < network->features; j++) {
        next.encoder_weights[i][j] += 0.001 * error * features[j];
      }
      next.decoder_biases[i] += 0.001 * error;
      total += fabs(error);
    }
  }
  *network = next;
  return total / count / ORACLE_CRUMB_SENSORS;
}

// Returns how many inputs the output neuron has.
static int gather(const OracleNetwork *network, const OracleSensors *sensors, double *inputs) {
  for (int i = 0; i < ORACLE_RAYS; i++) {
    inputs[i] = sensors->rays[i];
  }
  switch (network->kind) {
  case ORACLE_RANGEFINDERS:
    return ORACLE_RAYS;
  case ORACLE_HEBB:
    for (int i = 0; i < ORACLE_CRUMB_SENSORS; i++) {
      inputs[ORACLE_RAYS + i] = sensors->crumbs[i];
    }
    return ORACLE_RAYS + ORACLE_CRUMB_SENSORS;
  default:
    encode(network, sensors->crumbs, inputs + ORACLE_RAYS);
    return ORACLE_RAYS + network->features;
  }
}

double oracle_steer(const OracleNetwork *network, const OracleSensors *sensors) {
  double inputs[ORACLE_RAYS + ORACLE_FEATURES_MAX] = {0};
  int count = gather(network, sensors, inputs);
  double sum = 0;
  for (int i = 0; i < count; i++) {
    sum += network->output_weights[i] * inputs[i];
  }
  return 2 * sigmoid(sum) - 1;
}

static double within(double value, double limit) {
  return value < -limit ? -limit : value > limit ? limit : value;
}

double oracle_train(OracleNetwork *network, const OracleLesson *lesson, int ticks) {
  double error = 0;
  for (int tick = 1; tick <= ticks; tick++) {
    const OracleSensors *before = &lesson->sensors[tick - 1];
    const OracleSensors *after = &lesson->sensors[tick];
    double modulation =
        within(40 * (before->rays[ORACLE_RAYS / 2] - after->rays[ORACLE_RAYS / 2]), 1);
    double inputs[ORACLE_RAYS + ORACLE_FEATURES_MAX] = {0};
    int count = gather(network, before, inputs);
    for (int i = 0; i < count; i++) { // equation 6
      double change = 0.2 * modulation * (2 * inputs[i] - 1) * lesson->turns[tick - 1];
      network->output_weights[i] = within(network->output_weights[i] + change, 3);
    }
    if (network->kind == ORACLE_RAAHN && tick % INTERVAL == 0) {
      int samples = tick < BUFFER ? tick : BUFFER;
      for (int pass = 0; pass < PASSES; pass++) {
        error = train_pass(network, after - samples, samples);
      }
    }
  }
  return error;
}
