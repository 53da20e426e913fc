// The report for other tools: code scanning, test dashboards, GitHub's log and the browser.
#pragma once

#include "detector/report/model.h"

namespace spawnsan::report {

/// SARIF 2.1.0: a result for each cause, without the suppressed races.
std::string renderSarif(const Report &report);

/// JUnit XML: a test case for each cause, and one for the run being complete.
std::string renderJunit(const Report &report);

/// Workflow commands, which GitHub Actions turns into annotations.
std::string renderAnnotations(const Report &report);

/// One page that needs no other file and no script.
std::string renderHtml(const Report &original);

} // namespace spawnsan::report
