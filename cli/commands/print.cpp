#include <fstream>

#include "commands/commands.h"
#include "core/os/error.h"

namespace jstk {

bool run(const PrintCommand& command) {
  std::ifstream file(command.file == "-" ? "/dev/stdin" : command.file);
  if (!file || (file.peek(), file.bad()))
    throw Error("cannot read " + command.file + ": " + errno_text() + "; check the path");
  Output out;
  RecordPrinter printer(out, command.style);
  std::size_t whole = 0;
  std::size_t broken = 0;
  bool array_is_open = false;
  // Kept while no line has been a record.
  std::string text;
  for (std::string line; std::getline(file, line);) {
    if (whole == 0) text += line + "\n";
    if (line.ends_with(',')) line.pop_back();
    if (line == "[" || line == "]") {
      array_is_open = line == "[";
    } else if (!line.empty()) {
      ++(printer.print(line) ? whole : broken);
    }
  }
  if (whole == 0 && (broken != 0 || text.empty())) {
    if (!printer.print_array(text))
      throw Error(command.file + " holds no jstk records; give a file that the agent or 'jstk record' wrote");
    broken = 0;
  }
  out.finish();
  if (broken == 0 && !array_is_open) return true;
  tell_user(command.file + " was cut off or damaged: " + std::to_string(whole) +
            " whole records were read, and " + std::to_string(broken) + " broken lines skipped");
  return false;
}

}  // namespace jstk
