// The reader of each file format, and the test that recognises it. Private to this layer.
#pragma once

#include "maps/draft.h"

// A procedural map, by the name in {"builtin": NAME}.
bool draft_from_procedural(MapDraft *draft, const char *name, Error *error);
bool draft_from_json_text(MapDraft *draft, Text text, Error *error);

// Each of these fills a draft that has been started for its world.
bool draft_from_novelty(MapDraft *draft, const MapSource *source, Error *error);
bool draft_from_raahn_xml(MapDraft *draft, const MapSource *source, Error *error);
bool draft_from_micromouse(MapDraft *draft, const MapSource *source, Error *error);
bool draft_from_picture(MapDraft *draft, const MapSource *source, Error *error);
bool draft_from_ros(MapDraft *draft, const MapSource *source, Error *error);
bool draft_from_readings(MapDraft *draft, const MapSource *source, Error *error);

bool is_micromouse(const MapSource *source);
bool is_picture(const MapSource *source);
bool is_ros(const MapSource *source);
bool is_readings(const MapSource *source);
