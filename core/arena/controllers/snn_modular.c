// An answer to the paper's open question. Each sense teaches a layer of its own, so STDP pairs an
// input only with the output meant for it. The senses meet in the layer that steers. Its
// teacher times spikes, which teaches brief inputs as surely as long ones and so stands noise.
#include "arena/spiking.h"

const ArenaController arena_snn_modular = {
    .base.name = "snn_modular",
    .base.summary = "A spiking network with a taught layer for each sense, in which STDP succeeds.",
    .base.defaults =
        (const ParamDefault[]){{"layer_per_sense", true}, {"teaching", TEACHING_SPIKES}, {0}},
    SPIKING_CONTROLLER,
};
