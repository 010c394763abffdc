#pragma once

// The whole runtime.

#include "workloads/runtime/arrays.h"
#include "workloads/runtime/c_memory.h"
#include "workloads/runtime/extension.h"
#include "workloads/runtime/fibres.h"
#include "workloads/runtime/foreign.h"
#include "workloads/runtime/handles.h"
#include "workloads/runtime/hashes.h"
#include "workloads/runtime/packages.h"
#include "workloads/runtime/php.h"
#include "workloads/runtime/regexps.h"
#include "workloads/runtime/serialisation.h"
#include "workloads/runtime/strings.h"
#include "workloads/runtime/ties.h"
