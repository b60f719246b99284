// The paper's spiking network. Two senses teach one output layer at once, so each sense's input
// also learns the output meant for the other.
#include "arena/spiking.h"

const ArenaController arena_snn = {
    .base.name = "snn",
    .base.summary = "The paper's spiking network: Izhikevich neurons and STDP. It fails, as it "
                    "does in the paper.",
    SPIKING_CONTROLLER,
};
