#include "profile/report.h"

#include "commands/commands.h"

namespace jstk {

bool run(const ReportCommand& command) {
  Report report(command.settings, command.output);
  bool is_whole = true;
  for (const std::string& file : command.files) {
    report.begin_file();
    const std::string fault = read_recording(file, report);
    if (!fault.empty()) tell_user(fault);
    is_whole = is_whole && fault.empty();
  }
  return report.finish() && is_whole;
}

}  // namespace jstk
