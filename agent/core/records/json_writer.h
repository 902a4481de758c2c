// Appends JSON to a string. For what is written on an application's thread or thousands of times a second,
// where building a tree first would cost ten times as much.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace jstk {

class JsonWriter {
 public:
  explicit JsonWriter(std::string& text) : text_(text) {}

  // Every member is preceded by a comma unless it is an object's first, so a run of them can be added to any
  // record. `name` needs no escaping.
  JsonWriter& key(std::string_view name) {
    if (text_.empty() || text_.back() != '{') text_ += ',';
    text_ += '"';
    text_.append(name).append("\":");
    return *this;
  }
  JsonWriter& element() { return text_.back() == '[' ? *this : raw(","); }
  JsonWriter& raw(std::string_view json) {
    text_ += json;
    return *this;
  }

  // Bytes that are not UTF-8 become U+FFFD.
  JsonWriter& string(std::string_view value);
  JsonWriter& address(std::uint64_t value);
  JsonWriter& boolean(bool value) { return raw(value ? "true" : "false"); }
  // These write a string for what a reader of doubles would change or reject.
  JsonWriter& integer(std::int64_t value);
  JsonWriter& real(double value);
  JsonWriter& real(float value);

  // Leaves the record open for more members.
  JsonWriter& begin_record(std::string_view type, std::int64_t time_us) {
    return raw(R"({"type":")").raw(type).raw(R"(","time_us":)").integer(time_us);
  }

 private:
  std::string& text_;
};

}  // namespace jstk
