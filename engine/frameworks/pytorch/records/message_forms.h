#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/records/log_entry.h"

namespace kernelscope::pytorch {

using logs::Cursor;
using logs::kSomeOp;
using Reading = std::optional<logs::LogEntry>;

/// A failure of one op, with the innermost frame of the user's that the traceback in `before` has.
logs::LogEntry failureOf(std::string_view op, std::string_view before, const std::vector<DType>& dtypes = {});
/// Takes a type's name up to `end`, or without one the next word.
DType takeDType(Cursor& cursor, std::string_view end = {});

// Each reads the message that it is named after.

Reading notImplementedForDType(std::string_view before, Cursor& after);
Reading matricesDiffer(std::string_view before, Cursor& after);
Reading expectedScalarType(std::string_view before, Cursor& after);
Reading inputAndWeightDiffer(std::string_view before, Cursor& after);
Reading mixedNormParameters(std::string_view before, Cursor& after);
Reading indicesAreNoIntegers(std::string_view before, Cursor& after);
Reading targetIsNoLong(std::string_view before, Cursor& after);
Reading foundOtherDType(std::string_view before, Cursor& after);
Reading resultCannotBeCast(std::string_view before, Cursor& after);

Reading couldNotRun(std::string_view before, Cursor& after);
Reading notImplementedForDevice(std::string_view before, Cursor& after);
Reading fallsBackToCpu(std::string_view before, Cursor& after);
Reading xpuFallsBack(std::string_view before, Cursor& after);

Reading backendNotUsed(std::string_view before, Cursor& after);
Reading noAttentionKernel(std::string_view before, Cursor& after);

}  // namespace kernelscope::pytorch
