// Recognises a race again after the code around it has changed. Users keep these hex digits in baselines, so
// any change needs a new version of that format.
#pragma once

#include "detector/report/model.h"

namespace spawnsan::report {

inline constexpr std::size_t kFingerprintDigits = 16;
inline constexpr std::size_t kLineDigits = 8;

/// Depends on the base name of the file, the function and the code on the line, but not on spaces or
/// comments. Nor on the column, since the optimiser merges the checks of a line. The line's number stands in
/// for unknown code.
std::string lineSignatureOf(const Frame &frame);

/// An entry in a baseline: the signatures of the two lines, a `-`, and as many digits for the object.
std::string signatureOf(const Race &race);

/// For SARIF, and an entry in a baseline of version 1. It knows the accesses' places in their lines, and not
/// the object. Line and column stand in for a source that cannot be read now.
std::string fingerprintOf(const Race &race);

/// Makes the fingerprint again if the process that found the race could not read the sources.
void completeFingerprint(Race &race);

} // namespace spawnsan::report
