// Prints the records of a recording, from a file or as they arrive.
#pragma once

#include <vector>

#include "render/dump_text.h"

namespace jstk {

struct PrintStyle {
  bool json = false;
  // Empty for all.
  std::vector<std::string> types;
  TextStyle text;
};

class RecordPrinter {
 public:
  RecordPrinter(Output& out, PrintStyle style) : out_(out), style_(std::move(style)) {}

  // Returns false if the text is not a record. Throws if it is the header of a later format.
  bool print(std::string_view record_text);
  // For a recording that another tool has laid out anew. Returns false if the text is not one.
  bool print_array(std::string_view text);

 private:
  Output& out_;
  PrintStyle style_;
  std::string jvm_version_;
};

// From the text of a `stats` record; empty for any other.
std::optional<std::uint64_t> dropped_records_in(std::string_view record_text);

}  // namespace jstk
