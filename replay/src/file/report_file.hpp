#pragma once

#include <instep/replay/report.hpp>

namespace instep::detail {

/// `read_report`, which also gives the file's header.
Result<DesyncReport> read_report_file(const Source& source, FileHeader& header);

}  // namespace instep::detail
