#include "maze/robots.h"

static const ParamDefault nothing[] = {{0}};

// From Lehman and Stanley, "Abandoning Objectives: Evolution through the Search for Novelty Alone".
static const ParamDefault lehman[] = {
    {"drive", .word = "inertial"},
    {"robot_radius", 8},
    {"robot_speed", 3},
    {"turn_rate", 3},
    {"acceleration", 0.5},
    {"turn_acceleration", 0.5},
    {"on_contact", .word = "block"},
    {"ray_count", 6},
    {"ray_spread", 180},
    {"rear_ray", true},
    {"ray_length", 100},
    {"ray_reading", .word = "share"},
    {"crumb_slices", 0},
    {"goal_radar", true},
    {"bumpers", false},
    {"reward_source", .word = "progress"},
    {"train_ticks", 0},
    {"eval_ticks", 400},
    {0},
};

// From Grillotti and Cully, "Kheperax: a Lightweight JAX-based Robot Control Environment for
// Benchmarking Quality-Diversity Algorithms".
static const ParamDefault khepera[] = {
    {"drive", .word = "wheels"},
    {"robot_radius", 0.015},
    {"robot_speed", 0.025},
    {"on_contact", .word = "stick"},
    {"ray_count", 3},
    {"ray_spread", 90},
    {"rear_ray", false},
    {"ray_length", 0.2},
    {"ray_reading", .word = "distance"},
    {"crumb_slices", 0},
    {"goal_radar", false},
    {"bumpers", true},
    {"reward_source", .word = "effort"},
    {"train_ticks", 0},
    {"eval_ticks", 250},
    {"escape_distance", 0.1},
    {0},
};

const char *const robot_words[] = {"default", "lehman", "khepera", NULL};
const ParamDefault *const robot_presets[] = {nothing, lehman, khepera};
