#pragma once

// The one place that states the version. It is also valid C.
#define GCLAB_VERSION "0.1.0"
#define GCLAB_STAMP_PREFIX "built against gclab "

// Whatever includes a gclab header carries this text, so a plugin's version can be read from its
// file before any of its code runs.
__attribute__((used, retain)) static const char kGclabStamp[] = GCLAB_STAMP_PREFIX GCLAB_VERSION;
